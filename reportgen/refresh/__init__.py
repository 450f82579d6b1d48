"""Scheduled builds: skipping, comparing, history, status and scheduler entries."""
