"""Where the data is: files, folders, URLs and DataFrames."""
