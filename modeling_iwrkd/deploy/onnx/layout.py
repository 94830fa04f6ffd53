"""The files of an export."""

EXPORT_VERSION = 1
"""Raised with any change to the graphs. An export of another version is made again from its checkpoint."""

MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
ENCODER, ENCODER_WEIGHTS = "encoder.onnx", "encoder.onnx_data"
ARCS, RELATIONS = "arcs.onnx", "relations.onnx"

SUBFOLDER = "onnx"
"""Where `iwrkd export --onnx` puts them in a checkpoint."""
