"""The files of an export."""

EXPORT_VERSION = 5
"""Raised when the graphs or the config's fields change."""

READ_VERSIONS = (1, 2, 3, 4, 5)
"""An export of any other version is made again."""

ENCODER_VERSION = 3
"""Raised when the encoder's graph changes, so that no export borrows an older one."""

MANIFEST = "manifest.json"
TOKENIZER, PIECES = "tokenizer.json", "subwords.npz"
ENCODER, ENCODER_WEIGHTS = "encoder.onnx", "encoder.onnx_data"
ARCS, GLOSSED_ARCS, RELATIONS = "arcs.onnx", "glossed-arcs.onnx", "relations.onnx"
LEMMAS = "lemmas.onnx"

SUBFOLDER = "onnx"
"""Where `iwrkd export --onnx` puts them in a checkpoint."""
