"""How many words a second the default model would parse if only its encoder's matrix products took time."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from modeling_iwrkd import load_parser
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.onnx.sessions import session
from modeling_iwrkd.inference.ranks import own_cores
from modeling_iwrkd.runtime.parsing.batches import subword_counts


def limits(texts: dict[str, list[Sentence]]) -> dict[str, dict[str, float]]:
    """For `int8` and `fp32`: operations a second on all cores, and the words a second that follow for each text."""
    parser = load_parser(backend="onnx")
    encoder = parser.config.encoder_config
    size, inner = encoder["hidden_size"], encoder["intermediate_size"]
    per_subword = 2 * encoder["num_hidden_layers"] * (4 * size * size + 2 * size * inner)
    per_word = {}
    for name, sentences in texts.items():
        words = [sentence.words for sentence in sentences]
        per_word[name] = per_subword * sum(subword_counts(parser.splitter.split(words))) / sum(map(len, words))
    rates = {kind: max(_rate(kind, rows, size, inner) for rows in (192, 384, 768) * 3) for kind in ("int8", "fp32")}
    return {
        kind: {"giga_operations": rate / 1e9} | {name: rate / cost for name, cost in per_word.items()}
        for kind, rate in rates.items()
    }


def _rate(kind: str, rows: int, size: int, outputs: int) -> float:
    constants: dict[str, Any] = {"w": np.ones((size, outputs), np.float32)}
    node, inputs = helper.make_node("MatMul", ["x", "w"], ["y"]), np.ones((rows, size), np.float32)
    if kind == "int8":
        constants = {"w": constants["w"].astype(np.int8), "one": np.array(1, np.float32)}
        node = helper.make_node("MatMulIntegerToFloat", ["x", "w", "one", "one"], ["y"], domain="com.microsoft")
        inputs = inputs.astype(np.uint8)
    graph = helper.make_graph(
        [node],
        "product",
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(inputs.dtype), inputs.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    product = session(helper.make_model(graph, opset_imports=sets, ir_version=9).SerializeToString())
    runs = own_cores() * 12_000 // rows
    with ThreadPoolExecutor(own_cores()) as pool:
        start = time.perf_counter()
        list(pool.map(lambda _: len(product.run(None, {"x": inputs})), range(runs)))
        return runs * 2 * rows * size * outputs / (time.perf_counter() - start)
