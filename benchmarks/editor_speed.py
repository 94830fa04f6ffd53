"""How promptly the editor answers: python benchmarks/editor_speed.py [MODEL]

A correction is the whole call that the page makes, but for HTTP: the new guesses, the saving and the JSON. It is
compared with `parse` on the same 25 words, in turns and by the median CPU time. The large file has that sentence as
a draft 20,000 times, and is compared with the plain reader and with a plain write of its bytes.
"""

from __future__ import annotations

import gc
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from modeling_iwrkd import load_parser
from modeling_iwrkd.editor.session import Session, Setup
from modeling_iwrkd.editor.store import Store
from modeling_iwrkd.editor.word_list import WordList
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.chunks import ParseOptions, parsed_drafts
from modeling_iwrkd.runtime.base.labels import UPOS

WORDS = (
    "When the rain stopped , my grandmother took the old canoe down to the river and showed us where her father had "
    "caught eels ."
).split()
SENTENCES = 20_000

times: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)


def timed(name: str, work: Callable[[], Any]) -> Any:
    cpu, clock = time.process_time(), time.perf_counter()
    result = work()
    times[name].append((time.process_time() - cpu, time.perf_counter() - clock))
    return result


def editor(store: Store, model: str) -> Callable[..., Any]:
    calls = Session(store, WordList(None, store.path.with_suffix(".tsv")), Setup(model)).calls()
    return lambda name, **given: json.loads(json.dumps(calls[name]("tab", **given)))


def correct(call: Callable[..., Any], name: str, action: str, word: int, value: object) -> None:
    """A sentence gets each change once, so that no answer is one that was remembered whole."""
    seen = call("sentence", place=0)["sentence"]
    change = {"key": seen["key"], "guesses": seen["guesses"], "action": action, "word": word, "value": value}
    timed(name, partial(call, "change", **change))
    call("undo")


def write(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        os.fsync(file.fileno())


def main(model: str = "iwrkd-multi") -> None:
    gc.set_threshold(100_000)  # as the command does
    parser = load_parser(model, backend="auto")
    sentence = Sentence.from_words(WORDS, source="benchmark", line=1, comments=[f"# text = {' '.join(WORDS)}"])
    [(draft, tree)] = parsed_drafts(parser, [sentence], ParseOptions(fill=True))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "trees.conllu")).write_text(draft.to_conllu() * 50, encoding="utf-8")
        call = editor(Store(path), model)
        for word in range(1, len(WORDS) + 1):
            timed("parse afresh", partial(parser.parse, [WORDS]))
            correct(call, "correct a head", "head", word, (word + 1) % len(WORDS) + 1)
            correct(call, "correct a relation", "relation", word, "dep")
            correct(call, "correct a tag", "upos", word, UPOS[UPOS.index(tree.upos[word - 1]) - 1])

        path.write_bytes(data := draft.to_conllu().encode() * SENTENCES)
        timed("read the large file", lambda: len(read_conllu(path)))
        call = editor(timed("open it", partial(Store, path)), model)
        timed("show its first sentence and list", lambda: (call("sentence"), call("list")))
        timed("search it for the first time", partial(call, "list", query="canoe"))
        for word in range(1, 6):
            timed("write its bytes", partial(write, path.with_suffix(".copy"), data))
            correct(call, "correct a head in it, and save", "head", word, 20)

    cpu, clock = ({name: median(one[kind] for one in own) for name, own in times.items()} for kind in (0, 1))
    rows, baseline = [], ""
    for name in times:
        baseline = name if name.startswith(("parse", "read", "write")) else baseline
        rows.append([name, 1000 * cpu[name], 1000 * clock[name], f"{cpu[name] / cpu[baseline]:.2f} of: {baseline}"])
    print(f"{model}; the large file has {len(data) / 1e6:.0f} MB")
    print(table(["", "CPU, ms", "clock, ms", "CPU ratio"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
