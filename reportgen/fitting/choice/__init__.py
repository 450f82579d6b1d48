"""Other rules for the same rows: advice on what would do better, and choosing among them."""
