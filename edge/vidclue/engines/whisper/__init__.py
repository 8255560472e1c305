"""Whisper on ONNX graphs."""
