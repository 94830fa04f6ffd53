"""The recipe `distilled`."""
