"""What travels with a checkpoint as its remote code. Saving writes these folders flat."""
