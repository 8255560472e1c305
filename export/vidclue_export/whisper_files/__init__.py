"""Write Whisper checkpoints as ONNX graphs, and as ggml files for whisper.cpp."""
