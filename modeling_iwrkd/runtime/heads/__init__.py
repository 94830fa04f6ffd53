"""One file for each column that the model writes."""
