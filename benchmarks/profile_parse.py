"""Where the processor's time goes in one `iwrkd parse`: python benchmarks/profile_parse.py MODEL TEXT

Prints the seconds of each part as JSON. They add up to those of the whole process. `raw_speed.py` runs it.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

RUNTIME = "ONNX Runtime: "
_PARTS = {
    "imports and loading": ["inference.loading:load_parser", "inference.companions:load_segmenter"],
    "sentences and words": ["runtime.segmentation.rules:RuleSegmenter.segment"],
    "subwords and pooling": [
        "runtime.inputs.subwords:SubwordSplitter.split",
        "inference.onnx.encoder:OnnxEncoder.word_vectors",
    ],
    "tags and arcs": ["runtime.heads.tags:TagHead.decode", "runtime.heads.arcs:ArcHead.decode"],
    "lemmas and features": ["runtime.heads.lemmas:LemmaHead.decode", "runtime.heads.features:FeatureHead.decode"],
}

seconds: defaultdict[str, float] = defaultdict(float)
_inner = threading.local()


def clock(owner: Any, attribute: str, part_of: Callable[[Any], str]) -> None:
    """Counts a function's time towards a part, less that of the clocked functions which it calls."""
    function = getattr(owner, attribute)

    def call(first: Any, *arguments: Any, **options: Any) -> Any:
        before, _inner.seconds, start = getattr(_inner, "seconds", 0.0), 0.0, time.thread_time()
        try:
            return function(first, *arguments, **options)
        finally:
            spent = time.thread_time() - start
            seconds[part_of(first)] += spent - _inner.seconds
            _inner.seconds = before + spent

    setattr(owner, attribute, call)


def graph_part(session: Any) -> str:
    return RUNTIME + ("the encoder" if session.get_inputs()[0].name == "input_ids" else "the layers above it")


def main(model: str, text: str) -> None:
    for module in ("cli.parse", "inference.onnx.runtime"):
        resolve_name(f"modeling_iwrkd.{module}")
    for part, names in _PARTS.items():
        for name in names:
            module, _, path = name.partition(":")
            owner, _, attribute = path.rpartition(".")
            clock(resolve_name(f"modeling_iwrkd.{module}:{owner}"), attribute, lambda _, part=part: part)  # type: ignore[misc]
    session = resolve_name("onnxruntime:InferenceSession")
    clock(session, "run", graph_part)
    clock(session, "__init__", lambda _: "imports and loading")
    seconds["imports and loading"] += time.process_time()
    with tempfile.TemporaryDirectory() as folder, suppress(SystemExit):
        output = os.path.join(folder, "parsed.conllu")
        resolve_name("modeling_iwrkd.cli.main:run")(["parse", text, "--model", model, "--output", output])
    print(json.dumps({**seconds, "reading, batching and writing": time.process_time() - sum(seconds.values())}))


if __name__ == "__main__":
    main(*sys.argv[1:])
