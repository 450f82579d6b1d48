"""Show a document in the browser, and update it on every save."""

from reportgen.preview.watching import serve

__all__ = ["serve"]
