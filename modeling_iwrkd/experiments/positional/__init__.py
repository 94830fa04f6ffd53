"""The paper on positional encodings: five tasks with and without positions, and GLUE with permutations."""

from ..results import Table

_NUMBERS = ("seed", "score", "baseline", "examples")

SCORES = Table("positional-encoding", ("profile", "task", "language", "positions", "seed", "metric"), _NUMBERS)
GLUE = Table("glue-permutation", ("profile", "task", "positions", "permutation", "seed", "metric"), _NUMBERS)
RATIOS = Table("type-token-ratios", ("language",), ("types", "tokens", "ttr"))

PERMUTATIONS = {"unigram": 1, "bigram": 2, "trigram": 3, "none": 0}
"""With the number of words that move together."""
