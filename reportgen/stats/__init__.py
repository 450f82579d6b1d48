"""Pure functions that read like the textbook: N rows, g classes, p predictors."""
