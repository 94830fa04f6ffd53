"""What a person should work on next: the sentences to correct, or the word forms to tag."""

from __future__ import annotations

import heapq
import logging
import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ..formats.conllu.drafts import without_guesses
from ..formats.conllu.glosses import glosses_of, stems_of
from ..formats.conllu.sentence import Sentence
from ..runtime.lexicons.lexicon import Lexicon, folded
from ..runtime.parsing.batches import Backend
from ..runtime.trees.tree import Tree
from .chunks import ParseOptions, parsed_drafts

MOST_CANDIDATE_WORDS = 50_000
_EXAMPLES = 3
_SENTENCE_COST = 3
"""In words: what it costs to read oneself into one more sentence."""

logger = logging.getLogger(__name__)


class FormToTag(NamedTuple):
    """A row of the word list to fill in."""

    form: str
    uses: int
    example: str
    guess: str
    gloss: str = ""


def sentences_to_correct(
    parser: Backend, text: Sequence[Sentence], done: Sequence[Sentence], options: ParseOptions, *, words: int, seed: int
) -> list[Sentence]:
    """Drafts with about `words` words in all, in the text's order. None repeats another, or one that is `done`."""
    seen = {_key(sentence) for sentence in done}
    candidates = [sentence for sentence in text if _key(sentence) not in seen and not seen.add(_key(sentence))]  # type: ignore[func-returns-value]
    total, most = sum(len(sentence.words) for sentence in candidates), max(MOST_CANDIDATE_WORDS, 10 * words)
    if total > most:
        logger.info("choosing among a random %d of the text's %d words", most, total)
        places = random.Random(seed).sample(range(len(candidates)), len(candidates) * most // total)
        candidates = [candidates[place] for place in sorted(places)]
    elif total < words:
        logger.warning("only %d words are left to correct", total)
    parsed = list(parsed_drafts(parser, candidates, options))
    known = [draft.tree for draft in parsed_drafts(parser, done, ParseOptions(keep_heads=True, text=options.text))]
    chosen = most_instructive([draft.tree for draft in parsed], known, words=words, seed=seed)
    return [parsed[place].sentence for place in chosen]


def most_instructive(trees: Sequence[Tree], done: Sequence[Tree], *, words: int, seed: int) -> list[int]:
    """The indices of trees, until they have `words` words, in ascending order.

    A sentence is worth the forms, endings and kinds of arc that it shows, each by how much doubt there is about it in
    the whole text. What is `done` or chosen already counts for less each time.
    """
    doubt: defaultdict[Hashable, float] = defaultdict(float)
    traits = [_traits(tree) for tree in trees]
    for tree, own in zip(trees, traits, strict=True):
        for confidence, word in zip(tree.confidences, own, strict=True):
            for trait in word:
                doubt[trait] += 1 - confidence
    shown = Counter(trait for tree in done for word in _traits(tree) for trait in word)

    def worth(place: int) -> float:
        kinds = dict.fromkeys(trait for word in traits[place] for trait in word)
        total = sum(math.log1p(doubt[trait]) * 0.5 ** shown[trait] for trait in kinds)
        return total / (len(traits[place]) + _SENTENCE_COST)

    rng = random.Random(seed)
    queue = sorted((-worth(place), rng.random(), place) for place in range(len(trees)))
    chosen = []
    while queue and words > 0:
        _, tie, place = heapq.heappop(queue)
        if queue and (now := -worth(place)) > queue[0][0]:  # a sentence's worth only ever falls
            heapq.heappush(queue, (now, tie, place))
            continue
        chosen.append(place)
        shown.update(trait for word in traits[place] for trait in word)
        words -= len(traits[place])
    return sorted(chosen)


def forms_to_tag(
    parser: Backend, text: Sequence[Sentence], done: Sequence[Sentence], options: ParseOptions, *, forms: int
) -> list[FormToTag]:
    """The most frequent forms with a letter in them that no list has a tag for, and that nobody has tagged.

    A word counts as listed if its stem is. The tags of `text` and `done` count unless they are a model's guesses.
    """
    listed = parser.companions.lexicon | (options.lexicon or Lexicon())
    given = map(without_guesses, [*text, *done])
    tagged = {folded(word) for s in given for word, tag in zip(s.words, s.upos(), strict=True) if tag}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    glosses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in text:
        for word, stem, gloss in zip(sentence.words, stems_of(sentence), glosses_of(sentence), strict=True):
            is_listed = listed.readings(word) or (stem and listed.readings(stem))
            if any(map(str.isalpha, word)) and not is_listed and folded(word) not in tagged:
                spellings[folded(word)][word] += 1
                glosses[folded(word)].update([gloss] if gloss else [])
    examples: dict[str, list[int]] = {
        form: [] for form in sorted(spellings, key=lambda f: -spellings[f].total())[:forms]
    }
    for place in sorted(range(len(text)), key=lambda place: abs(len(text[place].words) - 8)):
        for form in set(map(folded, text[place].words)) & examples.keys():
            examples[form] += [place] * (len(examples[form]) < _EXAMPLES)
    needed = sorted({place for places in examples.values() for place in places})
    guesses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, tree in parsed_drafts(parser, (text[place] for place in needed), options):
        for word, tag in zip(tree.words, tree.upos, strict=True):
            guesses[folded(word)][tag] += 1
    return [
        FormToTag(
            _commonest(spellings[form]),
            spellings[form].total(),
            _text(text[places[0]]),
            _commonest(guesses[form]),
            _commonest(glosses[form]) if glosses[form] else listed.gloss(_commonest(spellings[form])) or "",
        )
        for form, places in examples.items()
    ]


def _traits(tree: Tree) -> list[Iterable[Hashable]]:
    arcs = zip(map(folded, tree.words), tree.upos, tree.relations, tree.heads, strict=True)
    return [
        (form, ("ending", form[-3:]), (tag, relation, tree.upos[head - 1] if head else None, word < head))
        for word, (form, tag, relation, head) in enumerate(arcs, 1)
    ]


def _key(sentence: Sentence) -> str:
    """The same for a sentence whose tokens a person has split or joined."""
    return folded("".join(_text(sentence).split()))


def _text(sentence: Sentence) -> str:
    return sentence.comment("text") or " ".join(sentence.words)


def _commonest(counts: Counter[str]) -> str:
    return counts.most_common(1)[0][0]
