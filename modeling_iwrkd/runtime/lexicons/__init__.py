"""Word lists, and what each language's training trees say about its forms."""
