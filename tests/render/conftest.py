from authoring import browser, desk  # noqa: F401
from browsers import firefox, tab  # noqa: F401
