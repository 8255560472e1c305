"""Language models on llama.cpp, through its C interface."""

import os

# llama.cpp's threads meet hundreds of times for each token. By default they spin for milliseconds while they wait, so
# one other busy program makes a reply many times slower. OpenMP reads this once, when llama.cpp is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "300")
