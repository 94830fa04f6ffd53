"""The ONNX Runtime back end. Making an export needs torch; finding and running one does not."""

import os

# ONNX Runtime reads this once, on import. Without it, it sends telemetry to its maker and stores a device id.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
