"""Loading a parser for use, and parsing files with it."""
