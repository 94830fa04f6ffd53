"""What a drawn sentence may become in training."""
