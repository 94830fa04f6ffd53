"""Reading and writing CoNLL-U, line for line."""
