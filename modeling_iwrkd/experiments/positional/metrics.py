"""The tasks' metrics in percent, from scikit-learn, SciPy and seqeval."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from scipy.stats import spearmanr

from ...runtime.base.errors import IWRKDError

try:
    from seqeval.metrics import f1_score as entity_f1
    from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef
except ImportError as error:
    raise IWRKDError('this needs scikit-learn and seqeval: install iwrkd with the extra "experiments"') from error

Label = TypeVar("Label")


def label_score(metric: str, gold: Sequence[float], found: Sequence[float]) -> float:
    """`accuracy`, `f1` of the label 1, `matthews` or `spearman`. A constant answer correlates 0."""
    if metric in ("matthews", "spearman") and (len(set(found)) < 2 or len(set(gold)) < 2):
        return 0.0
    if metric == "spearman":
        return 100 * float(spearmanr(gold, found).statistic)
    if metric == "f1":
        return 100 * float(f1_score(gold, found, zero_division=0))
    return 100 * float({"accuracy": accuracy_score, "matthews": matthews_corrcoef}[metric](gold, found))


def tag_f1(task: str, gold: Sequence[Sequence[str]], found: Sequence[Sequence[str]]) -> float:
    """Of whole entities for `ner`. For `pos` it is micro-averaged over words, and so equals accuracy."""
    if task == "ner":
        return 100 * float(entity_f1(gold, found, zero_division=0))
    return 100 * float(f1_score(list(chain(*gold)), list(chain(*found)), average="micro"))


def majority(labels: Iterable[Label]) -> Label:
    return Counter(labels).most_common(1)[0][0]
