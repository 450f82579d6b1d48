"""Rows that stand for more or less than one case."""
