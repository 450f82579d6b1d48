"""Where the data is: files, folders, URLs, databases and DataFrames."""
