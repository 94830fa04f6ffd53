"""Where the time of the ONNX back end goes, on one thread and English-EWT dev. Prints a table."""

from __future__ import annotations

import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.inference.bundled import model_location
from modeling_iwrkd.inference.chunks import ParseOptions, start_chunk
from modeling_iwrkd.inference.onnx.layout import ENCODER
from modeling_iwrkd.inference.onnx.runtime import OnnxParser
from modeling_iwrkd.inference.onnx.sessions import session
from modeling_iwrkd.inference.onnx.store import export_folder

OPERATORS = {
    "encoder: int8 matrix products": ["MatMulIntegerToFloat"],
    "encoder: attention": ["MultiHeadAttention"],
    "encoder: rounding rows to int8": ["QuantizeLinear", "ReduceMax", "ReduceMin", "Sub", "Max"],
    "encoder: scales, biases, GELU and normalisation": ["Mul", "Add", "Gelu", "BiasGelu", "LayerNormalization"],
}

seconds: dict[str, float] = defaultdict(float)


def clocked(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            seconds[name] += time.perf_counter() - start

    return call


def main() -> None:
    folder = export_folder(model_location(None))
    parser: Any = OnnxParser(folder)
    with tempfile.TemporaryDirectory() as scratch:
        parser.encoder._graph = session(folder / ENCODER, profile=Path(scratch, "profile"))
        parser.encoder._graph.run = clocked("encoder", parser.encoder._graph.run)
        for graph in (parser._arcs, parser._relations):
            graph.run = clocked("tagger, BiLSTM and scorers, in float32", graph.run)
        parser.splitter.split = clocked("splitting into subwords", parser.splitter.split)
        start = time.perf_counter()
        start_chunk(parser, read_split("en_ewt:dev[:700]", wanted=[]).sentences, ParseOptions())()
        total = time.perf_counter() - start
        events = json.loads(Path(parser.encoder._graph.end_profiling()).read_text())
    encoder, parts = seconds.pop("encoder"), {}
    for part, names in OPERATORS.items():
        parts[part] = sum(event["dur"] for event in events if event.get("args", {}).get("op_name") in names) / 1e6
    parts["encoder: the rest, and the profiler itself"] = encoder - sum(parts.values())
    parts |= seconds
    parts["reading, pooling, decoding and writing"] = total - sum(parts.values())
    print(table(["", "% of the time"], ([part, 100 * spent / total] for part, spent in parts.items())))


if __name__ == "__main__":
    main()
