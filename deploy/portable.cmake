# Builds llama-cpp-python for any processor of this architecture, not just the one that compiles it.
# build_wheels.py has CMake include this file after each project().

# One set of kernels for each generation of processor. The best one is picked when a model loads.
set(GGML_NATIVE OFF)
set(GGML_BACKEND_DL ON)
set(GGML_CPU_ALL_VARIANTS ON)
set(CMAKE_INSTALL_BINDIR llama_cpp/lib)

# A machine without a compiler may have no libgomp, so it travels in the wheel. llama.cpp's own thread pool is no way
# out: its threads never sleep, which makes it many times slower on a busy machine.
if(PROJECT_NAME STREQUAL "llama_cpp" AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    execute_process(
        COMMAND ${CMAKE_C_COMPILER} -print-file-name=libgomp.so.1 OUTPUT_VARIABLE gomp OUTPUT_STRIP_TRAILING_WHITESPACE
    )
    file(REAL_PATH "${gomp}" gomp)
    install(FILES "${gomp}" DESTINATION llama_cpp/lib RENAME libgomp.so.1)
    set(CMAKE_INSTALL_RPATH "$ORIGIN")
endif()

# Only llama.cpp's own programs use this library, and it is slow to compile.
set(LLAMA_BUILD_COMMON OFF)
