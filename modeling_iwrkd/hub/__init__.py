"""Folders that others can use as they are."""
