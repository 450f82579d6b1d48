"""Parsing, numbering, cross-references, citations and maths."""
