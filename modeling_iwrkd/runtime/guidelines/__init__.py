"""UD's universal rules, and the search that keeps them."""
