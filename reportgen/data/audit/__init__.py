"""Checks that find what would make a correct analysis say something false."""
