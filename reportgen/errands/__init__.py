"""A second process for work that need not hold up the first, such as drawing."""
