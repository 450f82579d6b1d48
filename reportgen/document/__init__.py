"""A document: its settings, its text, and the files that it draws on."""

from reportgen.document.loading import Document, load

__all__ = ["Document", "load"]
