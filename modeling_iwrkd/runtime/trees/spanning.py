"""From arc scores to the best tree with exactly one root."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import numpy as np

from ..base.labels import ROOT


def find_cycle(heads: Sequence[int | None]) -> list[int]:
    """The 1-based words of one cycle, in ascending order, or an empty list. An unknown head ends a path."""
    walked_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        path: list[int] = []
        word: int | None = start
        while word and not walked_from[word]:
            walked_from[word] = start
            path.append(word)
            word = heads[word - 1]
        if word and walked_from[word] == start:
            return sorted(path[path.index(word) :])
    return []


def tree_fault(heads: Sequence[int | None], relations: Sequence[str | None] | None = None) -> tuple[int, str] | None:
    """Why no tree has these heads, as (1-based word, cause), or None if one does. None is an unknown head.

    With `relations`, the root must also be the one word whose relation is `root`.
    """
    labels = relations or [None] * len(heads)
    if heads.count(None) == labels.count(None) == len(heads):
        return None
    root = None
    for word, (head, label) in enumerate(zip(heads, labels, strict=True), 1):
        if head is not None and not 0 <= head <= len(heads):
            return word, f"head {head} is out of range: the sentence has {len(heads)} words"
        if head is not None and label is not None and (head == 0) != (label == ROOT):
            return word, f"head {head} does not go with relation {label!r}: head 0 and 'root' need each other"
        if head == 0 or label == ROOT:
            if root is not None:
                return word, f"words {root} and {word} are both roots, and a tree has one"
            root = word
    if cycle := find_cycle(heads):
        if len(cycle) == 1:
            return cycle[0], f"word {cycle[0]} is its own head"
        return cycle[0], f"the heads of words {', '.join(map(str, cycle[:12]))} form a cycle"
    if heads and root is None and not any(h is None and r is None for h, r in zip(heads, labels, strict=True)):
        return 1, "every word has a head or a relation, so none is left to be the root"
    return None


def best_tree(
    scores: np.ndarray,
    *,
    heads: Sequence[int | None] | None = None,
    relations: Sequence[str | None] | None = None,
) -> list[int]:
    """The head of each word in the highest-scoring tree with one root.

    `scores` has shape [words + 1, words + 1], as [dependent, head] with the root at 0. The tree keeps the `heads`
    that are given, and a word with a given relation is the root exactly if that relation is `root`. Those must have
    no `tree_fault`. The search runs only if the best heads are not a tree already.
    """
    table = np.clip(np.nan_to_num(scores.astype(np.float64)), -1e6, 1e6)
    np.fill_diagonal(table, -np.inf)
    for word, head in enumerate(heads or (), 1):
        if head is not None:
            table[word] = -np.inf
            table[word, head] = 0.0
    for word, relation in enumerate(relations or (), 1):
        if relation is not None:
            table[word, slice(1, None) if relation == ROOT else 0] = -np.inf

    best: list[int] = table[1:].argmax(axis=1).tolist()
    if find_cycle(best):
        best = _arborescence(table.copy())
    if best.count(0) > 1:
        # A root arc that costs more than any two trees differ is taken as few times as possible: once.
        finite = table[np.isfinite(table)]
        table[:, 0] -= 1.0 + len(table) * (finite.max() - finite.min())
        best = _arborescence(table)
    return best


def greedy_trees(scores: np.ndarray, is_word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's best head, and for each sentence whether those are a tree with one root, and so the best tree.

    `scores` has shape [batch, words + 1, words + 1], and `is_word` and the heads [batch, words + 1]. Node 0 and
    padding have the head 0.
    """
    nodes = np.arange(is_word.shape[1])
    can_be_head = (is_word | (nodes == 0))[:, None] & (nodes[:, None] != nodes)
    heads = above = np.where(can_be_head, scores, -np.inf).argmax(axis=2) * is_word
    for _ in range(len(nodes).bit_length()):
        above = np.take_along_axis(above, above, axis=1)
    is_sound = np.isfinite(np.take_along_axis(scores, heads[..., None], axis=2)).all(axis=(1, 2))
    return heads, is_sound & ~above.any(axis=1) & (((heads == 0) & is_word).sum(axis=1) == 1)


def with_twins_shuffled(heads: list[int], scores: np.ndarray) -> list[int]:
    """A tree as good as `heads`, in which words that `scores` cannot tell apart have swapped roles at random.

    Without positions, two uses of one word get the same scores. A search would always prefer the earlier, and so bring
    word order back. The draw depends on the scores alone.
    """
    marks = np.stack([scores[1:, 0], scores[0, 1:], scores.diagonal()[1:]], axis=1)
    first_twin = np.isclose(marks[:, None], marks, rtol=1e-4, atol=1e-4).all(axis=2).argmax(axis=1)
    rng = np.random.default_rng(zlib.crc32((marks.round(1) + 0.0).tobytes()))
    roles = np.arange(len(scores))
    for twin in np.flatnonzero(np.bincount(first_twin) > 1):
        twins = np.flatnonzero(first_twin == twin) + 1
        roles[twins] = rng.permutation(twins)
    shuffled = np.empty(len(scores), dtype=np.int64)
    shuffled[roles[1:]] = roles[heads]
    return list(shuffled[1:].tolist())


def _arborescence(table: np.ndarray) -> list[int]:
    """Chu-Liu-Edmonds in quadratic time and without recursion. Overwrites `table`.

    A path grows along best incoming arcs. When it meets itself, the cycle becomes one node, which takes over the row
    of its first member; columns always stand for the original words.
    """
    size = len(table)
    node_of = np.arange(size)
    dependent_of = np.repeat(node_of[:, None], size, axis=1)
    entering: dict[int, tuple[int, int]] = {}
    contractions: list[tuple[np.ndarray, dict[int, tuple[int, int]]]] = []
    attached = {0}
    for start in range(1, size):
        path = [int(node_of[start])]
        while path[-1] not in attached:
            node = path[-1]
            head = int(table[node].argmax())
            entering[node] = (int(dependent_of[node, head]), head)
            table[node] -= table[node, head]
            if (above := int(node_of[head])) not in path:
                path.append(above)
                continue
            cycle = path[path.index(above) :]
            del path[path.index(above) + 1 :]
            contractions.append((node_of.copy(), {member: entering.pop(member) for member in cycle}))
            for member in cycle[1:]:
                better = table[member] > table[above]
                table[above, better] = table[member, better]
                dependent_of[above, better] = dependent_of[member, better]
                node_of[node_of == member] = above
            table[above, node_of == above] = -np.inf
        attached.update(path)

    for node_before, arcs in reversed(contractions):
        arc = entering[next(iter(arcs))]
        entering.update(arcs)
        entering[int(node_before[arc[0]])] = arc
    return [entering[word][1] for word in range(1, size)]


def best_relations(scores: np.ndarray, heads: np.ndarray, *, root_id: int) -> np.ndarray:
    """Relation ids from `scores` [..., relations] for `heads` [...]. The root, and no other word, gets `root_id`."""
    scores = scores.copy()
    scores[..., root_id] = -np.inf
    return np.where(heads == 0, root_id, scores.argmax(axis=-1))
