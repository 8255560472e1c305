"""Language models on llama.cpp, through its C interface."""
