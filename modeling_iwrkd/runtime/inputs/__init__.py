"""What the model reads about a word."""
