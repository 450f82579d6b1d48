"""A table's numbers, cells and widths."""
