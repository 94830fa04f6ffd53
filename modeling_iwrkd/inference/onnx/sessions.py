"""Saves, opens and runs a graph."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

_CPU = ["CPUExecutionProvider"]


def write_optimised(graph: bytes, path: Path) -> None:
    """As any processor can run it, and with its large tensors in a file beside it, which a session maps."""
    options, weights = _options(), "session.optimized_model_external_initializers"
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    options.add_session_config_entry(f"{weights}_file_name", f"{path.name}_data")
    options.add_session_config_entry(f"{weights}_min_size_in_bytes", str(1 << 16))
    onnxruntime.InferenceSession(graph, options, providers=_CPU)


def session(graph: Path | bytes, *, keeps_memory: bool = True) -> onnxruntime.InferenceSession:
    """A session that runs on the thread that calls it. Those with `keeps_memory` share what their runs needed."""
    options = _options()
    options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
    options.enable_cpu_mem_arena = keeps_memory
    if keeps_memory:
        _share_memory()
        options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(graph, options, providers=_CPU)


def run(graph: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The outputs by name. Of `inputs`, the graph gets those that it asks for."""
    try:
        outputs = graph.run(None, {wanted.name: inputs[wanted.name] for wanted in graph.get_inputs()})
    except Exception as error:
        if "bad_alloc" in str(error) or "Failed to allocate" in str(error):
            raise MemoryError(str(error)) from error
        raise
    return {output.name: value for output, value in zip(graph.get_outputs(), outputs, strict=True)}


@cache
def _share_memory() -> None:
    arena = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(arena, onnxruntime.OrtArenaCfg({}))


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors arrive as exceptions
    return options
