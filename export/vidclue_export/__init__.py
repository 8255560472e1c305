"""Turn checkpoints into quantized ONNX and GGUF files, and check them against the originals."""
