from authoring import browser, desk  # noqa: F401
