"""Checking a published report against a rebuild."""
