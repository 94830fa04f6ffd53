"""Storage, remote code and cards."""
