"""The one way from words to trees."""
