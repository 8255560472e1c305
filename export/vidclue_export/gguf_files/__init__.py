"""Write checkpoints as GGUF files for llama.cpp."""
