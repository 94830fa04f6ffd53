"""Field linguists' texts."""
