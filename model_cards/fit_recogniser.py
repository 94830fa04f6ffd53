"""Prints the `WEIGHTS` of runtime/segmentation/profiles.py: python model_cards/fit_recogniser.py

Each language of the `ship` files in IWRKD_DATA holds out its smallest treebank, or else the last quarter of its text.
Logistic regression then learns to give a held-out passage its language and, with that one hidden, to give it none.
"""

from __future__ import annotations

import gzip
import random
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from train_segmenter import files_by_language

from modeling_iwrkd.runtime.segmentation.habits import Habits
from modeling_iwrkd.runtime.segmentation.hashing import Table
from modeling_iwrkd.runtime.segmentation.profiles import CHARACTER, WEIGHTS, Profiles, profile, words_of

TOO_CLOSE = [{"hr", "sr"}, {"koi", "kpv"}, {"zh", "yue", "lzh"}, {"olo", "krl"}, {"fr", "frm"}, {"en", "pcm"}]
"""Hiding one of these hides the others too."""
RIVALS = 14


def divided(paths: list[Path]) -> tuple[str, list[str]]:
    """A language's text to learn from, and its held-out sentences."""
    treebanks: dict[Path, list[str]] = {}
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            treebanks.setdefault(path.parent, []).extend(line[9:-1] for line in file if line.startswith("# text = "))
    held, *others = sorted(treebanks.values(), key=lambda sentences: sum(map(len, sentences)))
    if not others:
        held, others = held[len(held) * 3 // 4 :], [held[: len(held) * 3 // 4]]
    return " ".join(map(" ".join, others)), held


def main() -> None:
    chance, languages, passages, own, shares = random.Random(0), dict[str, Habits](), [], [], []
    for code, paths in files_by_language().items():
        text, held = divided(paths)
        vocabulary = Table.of_keys([words_of([text]).keys[0]])
        is_large = len(vocabulary.keys) > 2500
        for first in chance.choices(range(len(held)), k=(120 if is_large and len(code) == 2 else 30) * bool(held)):
            passage = " ".join(held[first : first + chance.choice([1, 1, 2, 4])])
            passages.append(passage[: chance.choice([40, 80, 160, 250])])
            own.append(len(languages))
            shares.append((1.0, 0.4) if is_large else (0.2, 0.25))
        languages[code] = Habits(Table(), vocabulary, *profile(text))
    profiles, words, codes = Profiles(list(languages.values())), words_of(passages), np.array(list(languages))

    nearness = profiles.evidence(words, len(own), np.tile([0, 0, 0, -0.2, 1, 0, 0, 0.2, 0.3], (4, 1)))
    nearness[np.arange(len(own)), own] = np.inf
    rivals = np.argsort(-nearness)[:, :RIVALS]
    units = np.eye(WEIGHTS.size).reshape(-1, *WEIGHTS.shape)
    units[:, CHARACTER, [1, 2, 4, 5, 8]] = 0  # a real vocabulary has words, and not characters
    cues = [np.take_along_axis(profiles.evidence(words, len(own), unit), rivals, 1) for unit in units]
    table = np.stack([*cues, np.char.str_len(codes)[rivals] == 2, np.ones(rivals.shape)], axis=-1, dtype=np.float32)
    scales, (as_known, as_unknown) = table.std(axis=(0, 1)) + 0.1, np.array(shares).T[..., None]
    hidden = [[a == row[0] or any({a, row[0]} <= g for g in TOO_CLOSE) for a in row] for row in codes[rivals].tolist()]
    hiding, answers = np.pad(hidden, ((0, 0), (0, 1))) * -1e9, np.eye(RIVALS + 1)[[0, -1]]

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled / scales
        logits = np.pad(table @ weights.astype(np.float32), ((0, 0), (0, 1))).astype(float)
        known, unknown = log_softmax(logits, axis=1), log_softmax(logits + hiding, axis=1)
        errors = as_known * (np.exp(known) - answers[0]) + as_unknown * (np.exp(unknown) - answers[1])
        total = weights @ weights / 2 - (as_known * known[:, :1] + as_unknown * unknown[:, -1:]).sum()
        return total, (np.tensordot(errors[:, :-1].astype(np.float32), table) + weights) / scales

    options = {"maxiter": 250, "maxcor": 30}
    weights = minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", options=options).x / scales
    print(weights[:-2].reshape(WEIGHTS.shape).round(2).tolist(), "\ntwo-letter code, any language:", weights[-2:])


if __name__ == "__main__":
    main()
