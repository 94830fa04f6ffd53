"""Treebanks by name, other input formats, word lists and collation."""
