import itertools

import networkx as nx
import numpy as np
import pytest
from support import assert_is_tree

from modeling_iwrkd.runtime.trees.spanning import best_tree, greedy_trees, tree_fault


def total(scores, heads):
    return sum(scores[word, head] for word, head in enumerate(heads, 1))


def best_by_networkx(scores):
    """Tries every word as the only root."""
    size, best = len(scores), -np.inf
    for root in range(1, size):
        graph = nx.DiGraph()
        graph.add_edge(0, root, weight=scores[root, 0])
        for word, head in itertools.permutations(range(1, size), 2):
            if word != root:
                graph.add_edge(head, word, weight=scores[word, head])
        best = max(best, nx.maximum_spanning_arborescence(graph).size("weight"))
    return best


def all_trees(size):
    for heads in itertools.product(range(size + 1), repeat=size):
        if heads.count(0) == 1 and nx.is_arborescence(nx.DiGraph((h, w) for w, h in enumerate(heads, 1))):
            yield list(heads)


@pytest.mark.parametrize("seed", range(120))
def test_decoder_equals_networkx_best_single_root_tree(seed):
    rng = np.random.default_rng(seed)
    size = 2 + seed % 10
    scores = rng.uniform(10, 20, (size, size))
    scores[:, 0] += 8 * (seed % 3 - 1)  # sometimes many words want to be the root, sometimes none
    if seed % 4 == 0:
        scores = scores.round()  # ties
    heads = best_tree(scores)
    assert_is_tree(heads)
    assert total(scores, heads) == pytest.approx(best_by_networkx(scores))


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_constrained_decoding_equals_brute_force(size):
    rng, trees = np.random.default_rng(size), list(all_trees(size))
    refused = 0
    for _ in range(200):
        scores = rng.normal(size=(size + 1, size + 1))
        kept = [int(rng.integers(size + 1)) if rng.random() < 0.4 else None for _ in range(size)]
        names = [rng.choice(["root", "obj", "obj"]) if rng.random() < 0.25 else None for _ in range(size)]
        allowed = [
            tree
            for tree in trees
            if all(
                k in (None, h) and (n is None or (n == "root") == (h == 0))
                for k, n, h in zip(kept, names, tree, strict=True)
            )
        ]
        assert (tree_fault(kept, names) is None) == bool(allowed)
        refused += not allowed
        if allowed:
            assert best_tree(scores, heads=kept, relations=names) == max(allowed, key=lambda t: total(scores, t))
    assert 0 < refused < 200


@pytest.mark.parametrize("fill", [0.0, np.nan, np.inf, -np.inf])
def test_useless_scores_still_give_a_tree(fill):
    assert_is_tree(best_tree(np.full((7, 7), fill)))


def test_a_long_sentence_needs_no_recursion():
    assert_is_tree(best_tree(np.random.default_rng(0).normal(size=(1501, 1501))))


def test_best_heads_count_as_a_tree_exactly_where_the_search_would_leave_them():
    rng, sizes = np.random.default_rng(0), np.arange(600) % 6 + 1
    scores, nodes = rng.normal(size=(600, 7, 7)), np.arange(7)
    heads, is_tree = greedy_trees(scores, (nodes > 0) & (nodes <= sizes[:, None]))
    searched = [best_tree(table[: size + 1, : size + 1]) for table, size in zip(scores, sizes, strict=True)]
    same = [own[1 : len(best) + 1] == best for own, best in zip(heads.tolist(), searched, strict=True)]
    assert is_tree.tolist() == same and 150 < sum(same) < 450
