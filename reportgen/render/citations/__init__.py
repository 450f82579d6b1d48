"""Works from BibTeX, and the styles in which they are cited and listed."""
