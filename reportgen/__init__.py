"""Reproducible discriminant analysis reports."""

__version__ = "0.1.0"
