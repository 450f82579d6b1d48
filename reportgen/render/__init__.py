"""From a document and its results to Markdown, to HTML, and on to the other formats."""
