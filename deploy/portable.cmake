# Builds llama-cpp-python for any processor of this architecture, not just the one that compiles it:
#   CMAKE_ARGS=-DCMAKE_PROJECT_INCLUDE=/absolute/path/to/portable.cmake pip wheel --no-cache-dir llama-cpp-python

# One set of kernels for each generation of processor. The best one is picked when a model loads.
set(GGML_NATIVE OFF)
set(GGML_BACKEND_DL ON)
set(GGML_CPU_ALL_VARIANTS ON)
set(CMAKE_INSTALL_BINDIR llama_cpp/lib)

# A machine without a compiler may have no libgomp.
set(GGML_OPENMP OFF)

# Only llama.cpp's own programs use this library, and it is slow to compile.
set(LLAMA_BUILD_COMMON OFF)
