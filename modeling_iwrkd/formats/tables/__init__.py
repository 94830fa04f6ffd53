"""Tables of texts as input, and tables of words as output."""
