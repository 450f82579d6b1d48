"""Grids, keys, scales, labels and fonts: what gives a chart its room."""
