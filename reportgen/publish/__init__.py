"""The output folder, its manifest and the gates before it."""
