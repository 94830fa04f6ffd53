"""The ONNX Runtime back end. Making an export needs torch; finding and running one does not."""
