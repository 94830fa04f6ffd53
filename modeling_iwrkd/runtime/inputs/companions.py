"""The files that a checkpoint may have beside its weights. Both back ends read them, and none needs torch."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ..base.cache import file_digest
from ..base.errors import CheckpointError
from ..base.unpacking import NO_SHELF, Shelf
from ..lexicons.dictionary import Dictionary
from ..lexicons.lexicon import Entry, Lexicon
from ..lexicons.statistics import Statistics
from ..lexicons.tree_counts import TreeCounts
from ..segmentation.trained import SEGMENTER_FILE, TrainedSegmenter

_DICTIONARY_FILE, _COUNTS_FILE, _WORDS_FILE = "dictionary.zip", "counts.zip", "words.json"
SHARED_FOLDER = "shared"
"""Beside the bundled checkpoints, it has the files that two of them have in common.

Only those are unpacked into the cache. A user's change with each `adapt`, and may hold words that are private.
"""

COMPANION_FILES = (SEGMENTER_FILE, _DICTIONARY_FILE, _COUNTS_FILE, _WORDS_FILE)
_DIGITS = 32


@dataclass
class Companions:
    """What a model knows that is not in its tensors.

    Attributes:
        lexicon: The word list that it was adapted with. Its tags bind the tagger.
        attested: The tags that forms had in the trees that it was adapted with. They are only hints to the tagger.
        statistics: Of the text that it was adapted with.
    """

    segmenter: TrainedSegmenter | None = None
    dictionary: Dictionary = field(default_factory=Dictionary)
    counts: TreeCounts = field(default_factory=TreeCounts)
    lexicon: Lexicon = field(default_factory=Lexicon)
    attested: Lexicon = field(default_factory=Lexicon)
    statistics: Statistics = field(default_factory=dict)

    @classmethod
    def load(cls, digests: Mapping[str, str], find: Callable[[str], Path | None], *, name: str) -> Companions:
        """From the files that the config of the checkpoint `name` lists, each of which must be there and whole."""
        companions = cls()
        for file, digest in digests.items():
            path, shelf = find(file) if file in COMPANION_FILES else None, NO_SHELF
            if (path is None or not path.is_file()) and file in COMPANION_FILES:
                path, shelf = Path(name).parent / SHARED_FOLDER / file, Shelf(digest)
            if path is None or not path.is_file() or file_digest(path)[:_DIGITS] != digest:
                raise CheckpointError(f"{name}: {file} is missing or damaged; copy or download it again")
            if file == SEGMENTER_FILE:
                companions.segmenter = _segmenter(path, digest, shelf)
            elif file == _DICTIONARY_FILE:
                companions.dictionary = Dictionary(path.read_bytes(), shelf)
            elif file == _COUNTS_FILE:
                companions.counts = TreeCounts(path.read_bytes(), shelf)
            else:
                words = json.loads(path.read_bytes())
                companions.lexicon = Lexicon(Entry(*entry) for entry in words["lexicon"])
                companions.attested = Lexicon(Entry(*entry) for entry in words["attested"])
                companions.statistics = words["statistics"]
        return companions

    def save(self, folder: Path) -> dict[str, str]:
        """Writes those that are not empty into a new checkpoint's folder, and gives their digests for its config."""
        if self.segmenter is not None:
            self.segmenter.save(folder / SEGMENTER_FILE)
        if self.dictionary.archive:
            (folder / _DICTIONARY_FILE).write_bytes(self.dictionary.archive)
        if self.counts.archive:
            (folder / _COUNTS_FILE).write_bytes(self.counts.archive)
        words = {"lexicon": list(self.lexicon), "attested": list(self.attested), "statistics": self.statistics}
        if any(words.values()):
            stored = json.dumps(words, separators=(",", ":"), sort_keys=True)  # in the text's order, forms tell it
            (folder / _WORDS_FILE).write_text(stored, encoding="ascii")
        written = (file for file in COMPANION_FILES if (folder / file).exists())
        return {file: file_digest(folder / file, remember=False)[:_DIGITS] for file in written}


@lru_cache(maxsize=1)
def _segmenter(path: Path, digest: str, shelf: Shelf) -> TrainedSegmenter:
    """A command splits its text before it loads its parser, and both need this file."""
    return TrainedSegmenter.load(path, shelf)
