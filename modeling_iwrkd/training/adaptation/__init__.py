"""`iwrkd adapt`: a trained parser learns one language from its text, a word list and a few trees, in any mix."""
