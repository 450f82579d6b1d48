"""What the Word file needs beyond what pandoc makes of HTML."""
