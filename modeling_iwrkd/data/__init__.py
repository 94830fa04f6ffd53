"""Treebanks by name, and collation."""
