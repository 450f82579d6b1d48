"""The stored rule, and applying it to new rows."""
