"""From a file to batches of clean numbers, with a record of what was left out."""
