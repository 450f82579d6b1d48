from authoring import browser, desk, engine  # noqa: F401
from browsers import firefox, tab  # noqa: F401
