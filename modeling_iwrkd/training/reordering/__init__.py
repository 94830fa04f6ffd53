"""Learning a language's word order, and moving source trees into it."""
