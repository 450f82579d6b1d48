"""Running a document's Python chunks."""
