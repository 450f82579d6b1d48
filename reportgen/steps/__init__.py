"""The steps of `api.py` that join an opened document to the layers below."""
