"""The Jinja environment, its filters and the captions."""
