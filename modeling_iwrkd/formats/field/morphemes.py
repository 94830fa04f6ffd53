"""From the morphemes of a word to its part of speech, its lemma, and the entries `MSeg`, `MGloss` and `Gloss`."""

from __future__ import annotations

import re

from .utterances import Morph, Word

BOUNDS = ("-", "=")

_SEPARATOR = re.compile(r"([-=~]+)")
_AFFIX_CLASS = re.compile(
    r"(?i)(?:suff?|pref?|aff|[sp]fx|infl|deriv|(?:pre|suf|in|af|circum)fix|(?:pro|en)?clit(?:ic)?)\b"
)
_DERIVATION = re.compile(r"([^<>]*)>([^<>]*)")
_UNKNOWN = re.compile(r"(?i)<not sure>|[?*_.-]*")


def divided(form: str, gloss: str = "", pos: str = "") -> Word:
    """The word for one cell, such as `kanu-ta` with `dog-PL`. It is divided only if its gloss is divided alike."""
    form, gloss, pos = (re.sub("[‐‑–]", "-", cell) for cell in (form, gloss, pos))
    if not gloss:
        form = re.sub(r"^\*(?=\w)", "", form)  # Toolbox stars what its dictionary lacks
    forms, glosses, tags = (_SEPARATOR.split(cell.strip("-=")) for cell in (form, gloss, pos))
    if len(forms) == 1 or (gloss and len(glosses) != len(forms)):
        return Word(form, morphs=[Morph(form, gloss, pos)])
    morphs = [Morph(part.strip(), joint=joint[:1]) for part, joint in zip(forms[::2], ["", *forms[1::2]], strict=True)]
    for place, morph in enumerate(morphs):
        morph.gloss = glosses[2 * place].strip() if gloss else ""
        morph.pos = tags[2 * place] if len(tags) == len(forms) else ""
    if form.startswith(BOUNDS):
        morphs[0].form = form[0] + morphs[0].form
    if form.endswith(BOUNDS):
        morphs[-1].form += form[-1]
    return Word(form, pos="" if len(tags) == len(forms) else pos, morphs=morphs)


def part_of_speech(word: Word) -> str:
    """The word's own, or else that of its stems as its derivational affixes, such as `v>n`, change it."""
    if not _UNKNOWN.fullmatch(word.pos):
        return word.pos
    stems = _stems(word.morphs)
    classes = {stem.pos.strip("-=") for stem in stems}
    pos = classes.pop() if len(classes) == 1 else ""
    first = next((place for place, morph in enumerate(word.morphs) if morph in stems), 0)
    outward = [*word.morphs[first:], *reversed(word.morphs[:first])]
    steps = [
        (found[1].strip(), found[2].strip()) for m in outward if (found := _DERIVATION.fullmatch(m.pos.strip("-=")))
    ]
    while steps:  # prefixes and suffixes apply in the order in which each finds what it attaches to
        step = next((step for step in steps if pos.startswith(step[0]) or step[0].startswith(pos)), steps[0])
        steps.remove(step)
        pos = step[1]
    return "" if _UNKNOWN.fullmatch(pos) else pos


def lemma_of(word: Word) -> str:
    stems = _stems(word.morphs)
    return word.lemma or (stems[0].lemma.lstrip("* ") if len(stems) == 1 else "")


def morpheme_entries(word: Word) -> dict[str, str]:
    """`MSeg` and `MGloss`, with the same separators, if they say more than the word and its gloss do.

    The morphemes' glosses are also the word's `Gloss`, if it has no other.
    """
    morphs = word.morphs
    if len(morphs) == 1:
        form, gloss = morphs[0].form.strip("-="), morphs[0].gloss.strip("-=")
        if form.casefold() in ("", word.form.casefold()) and word.misc.get("Gloss", gloss) in (gloss, morphs[0].gloss):
            return {"Gloss": morphs[0].gloss} if gloss else {}
        in_step = _SEPARATOR.findall(form) == _SEPARATOR.findall(gloss)
        entries = {"Gloss": gloss, "MGloss": gloss * in_step, "MSeg": form}
    else:
        form = _joined(morphs, [morph.form for morph in morphs], "_")
        gloss = _joined(morphs, [morph.gloss for morph in morphs], ".")
        entries = {"Gloss": gloss, "MGloss": gloss, "MSeg": form}
    return {key: value for key, value in entries.items() if value}


def _stems(morphs: list[Morph]) -> list[Morph]:
    """Those that no hyphen and no part of speech calls affixes. Some files put the hyphen on the stem."""
    possible = [m for m in morphs if not (_AFFIX_CLASS.match(m.pos.strip("-=")) or _DERIVATION.fullmatch(m.pos))]
    free = [m for m in possible if not any(s.startswith(BOUNDS) or s.endswith(BOUNDS) for s in (m.form, m.pos))]
    if not free:
        return possible if len(possible) == 1 < len(morphs) and not possible[0].lemma else []
    if any(morph.joint for morph in morphs):  # in `kanu-ta` only the gloss tells which is the affix
        return [morph for morph in free if morph.gloss != morph.gloss.upper() and not morph.gloss[0].isdigit()] or free
    return free


def _joined(morphs: list[Morph], parts: list[str], inner: str) -> str:
    """A separator inside a part becomes `inner`, so that both lines have as many."""
    parts = [_SEPARATOR.sub(inner, part.strip("-=~")) for part in parts]
    if not any(parts):
        return ""
    joined = parts[0] or "_"
    for left, right, part in zip(morphs, morphs[1:], parts[1:], strict=False):
        edges = left.form[-1:] + right.form[:1] + (left.gloss[-1:] + right.gloss[:1]) * (not right.form)
        joined += (right.joint or next((mark for mark in "=~" if mark in edges), "-")) + (part or "_")
    return joined
