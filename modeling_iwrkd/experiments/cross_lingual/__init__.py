"""The study of the IWR-KD paper: parsers trained on English, and scored on 31 languages."""

from ..results import Table

SCORES = Table(
    "cross-lingual",
    key=("profile", "recipe", "language", "seed"),
    numbers=("seed", "uas", "las", "sentences", "block_words", "block_right"),
)
ORDERS = Table("cross-lingual-order", key=("profile", "predictor", "language", "seed"), numbers=("left_shares",))
CURVES = Table("cross-lingual-dev", key=("profile", "recipe", "seed"), numbers=("steps", "dev_las"))

FIGURE_5_LANGUAGES = ("no", "sv", "da", "zh", "ko", "ja")
