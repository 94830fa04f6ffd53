"""What differs between CUDA, Apple's GPUs and the CPU."""

from __future__ import annotations

import torch

_SIGNS_OF_FULL_MEMORY = ("out of memory", "defaultcpuallocator", "_alloc_failed", "invalid buffer size")


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA's allocator has an exception of its own. MPS, cuDNN, cuBLAS and the CPU raise `RuntimeError`."""
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return isinstance(error, RuntimeError) and any(sign in str(error).lower() for sign in _SIGNS_OF_FULL_MEMORY)


def cuda_autocasts_to_bfloat16() -> bool:
    """Whether this thread is in CUDA's bfloat16 autocast, where nothing scales the loss."""
    return torch.is_autocast_enabled("cuda") and torch.get_autocast_dtype("cuda") == torch.bfloat16
