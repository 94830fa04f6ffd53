"""Gives each word of a text its analysis, which may be divided and spelled otherwise: `Kara` is `ka =at =a`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from anyascii import anyascii

from .marks import is_mark
from .morphemes import BOUNDS
from .placing import is_punctuation
from .utterances import Word

_STEPS = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (1, 0), (0, 1))
"""How many words of the text may go with how many of the analysis."""
_UNEVEN, _UNMATCHED, _LEAST_LIKENESS = 0.2, 0.7, 0.5
_MOST_DRIFT, _RELATED = 30, 0.3
"""Lists that differ by more words, or are less alike as wholes, are not aligned."""


def analysed_words(text: str, cells: Sequence[Word]) -> list[Word]:
    """The tokens of `text` with the analyses in `cells`. If some find no token, the analyses make the words."""
    tokens, groups = text.split(), bound_groups(cells)
    places = [place for place, token in enumerate(tokens) if not (is_punctuation(token) or is_mark(token))]
    said = [
        group for group in groups if len(group) > 1 or not (is_punctuation(group[0].form) or is_mark(group[0].form))
    ]
    is_unspaced = 2 * len(places) <= len(said) and _has_no_spaces(text)
    pairs = None if is_unspaced else _paired([tokens[place] for place in places], said)
    if pairs is None:
        return [joined(group) for group in groups]
    words: list[Word] = []
    done = 0
    for count, group in pairs:
        own, places = places[:count], places[count:]
        words += [*map(Word, tokens[done : own[0]]), joined(group, " ".join(tokens[own[0] : own[-1] + 1]))]
        done = own[-1] + 1
    return [*words, *map(Word, tokens[done:])]


def bound_groups(cells: Sequence[Word]) -> list[list[Word]]:
    """The cells that their hyphens tie into one word. Toolbox puts a lone hyphen between the stems of a compound."""
    groups: list[list[Word]] = []
    for cell in cells:
        if groups and (cell.form.startswith(BOUNDS) or groups[-1][-1].form.endswith(BOUNDS)):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    return groups


def joined(cells: Sequence[Word], form: str = "") -> Word:
    """One word of `cells`, which is `form` or else their forms without separators and zero morphemes."""
    parts = re.split("[-=~]", "-".join(cell.form for cell in cells))
    form = form or re.sub("[<>]", "", "".join(part for part in parts if part not in ("Ø", "∅", "0"))).strip()
    form = form or cells[0].form
    if not cells:
        return Word(form)
    if len(cells) == 1:
        return replace(cells[0], form=form)
    hosts = [cell for cell in cells if not (cell.form.startswith(BOUNDS) or cell.form.endswith(BOUNDS))]
    host = hosts[0] if len(hosts) == 1 else Word("")
    misc = {key: value for cell in reversed(cells) for key, value in cell.misc.items() if key != "Gloss"}
    misc |= {key: cells[-1].misc[key] for key in ("AlignEnd",) if key in cells[-1].misc}
    morphs = [morph for cell in cells if cell.form not in BOUNDS for morph in cell.morphs]
    return Word(form, host.pos, host.lemma, misc, morphs)


def likeness(one: str, other: str) -> float:
    """From 0 to 1, whatever the script, the accents and the separators."""
    one, other = (re.sub(r"[\W_]", "", anyascii(re.sub("[Ø∅]", "", text))).lower()[:100] for text in (one, other))
    return 1.0 if one == other else SequenceMatcher(None, one, other, autojunk=False).ratio()


def _has_no_spaces(text: str) -> bool:
    """Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese."""
    return bool(re.search("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]", text))


def _paired(tokens: list[str], groups: list[list[Word]]) -> list[tuple[int, list[Word]]] | None:
    """For each word, its number of tokens and its cells, by the cheapest alignment. None if that drops a cell."""
    forms = ["".join(cell.form for cell in group) for group in groups]
    is_even = len(tokens) == len(groups)
    if is_even and all(likeness(*pair) >= _LEAST_LIKENESS for pair in zip(tokens, forms, strict=True)):
        return [(1, group) for group in groups]
    is_near = abs(len(tokens) - len(groups)) <= _MOST_DRIFT and likeness("".join(tokens), "".join(forms)) >= _RELATED
    path = _cheapest(tokens, forms) if is_near else None
    if path is None or not all(count for count, _ in path):
        return [(1, group) for group in groups] if is_even else None
    pairs: list[tuple[int, list[Word]]] = []
    for count, taken in path:
        cells = [cell for group in groups[:taken] for cell in group]
        morphs = [morph for cell in cells for morph in cell.morphs]
        apart = None
        if 1 < count <= len(morphs) and taken < len(morphs) and not any(" " in morph.form for morph in morphs):
            apart = _paired(tokens[:count], [[Word(m.form, morphs=[m])] for m in morphs])  # a clitic written apart
        pairs += apart or [(count, cells)]
        tokens, groups = tokens[count:], groups[taken:]
    return pairs


def _cheapest(tokens: list[str], forms: list[str]) -> list[tuple[int, int]]:
    """The steps that lead through both lists, near the diagonal."""
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    low, high = sorted((0, len(forms) - len(tokens)))
    for i in range(len(tokens) + 1):
        for j in range(max(0, i + low - 2), min(len(forms), i + high + 2) + 1):
            for count, taken in _STEPS:
                if before := best.get((i - count, j - taken)):
                    cost = _UNMATCHED
                    if count and taken:
                        alike = likeness("".join(tokens[i - count : i]), "".join(forms[j - taken : j]))
                        cost = (1 - alike) * (count + taken) / 2 + _UNEVEN * (count + taken - 2)
                    found = (before[0] + cost, (count, taken))
                    best[i, j] = min(best.get((i, j), found), found)
    path, i, j = [], len(tokens), len(forms)
    while i or j:
        path.append(step := best[i, j][1])
        i, j = i - step[0], j - step[1]
    return path[::-1]
