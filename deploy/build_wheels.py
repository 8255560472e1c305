"""Build vidclue and all that it needs as wheels that run on any processor of this architecture."""

import argparse
import hashlib
import os
import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PORTABLE = PROJECT / "deploy" / "portable.cmake"


def build_wheels(folder: Path) -> None:
    """pip is among them, since some systems have a Python without it."""
    _pip_wheel(folder, str(PROJECT), str(_portable_llama()), "pip")


def portable_llama_folder() -> Path:
    """Where the slow compile is kept. pip's own cache would hand back a build for this processor alone."""
    recipe = f"{_llama_requirement()} {os.environ.get('CMAKE_ARGS', '')} {PORTABLE.read_text(encoding='utf-8')}"
    return PROJECT / ".cache" / f"portable-llama-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"


def _portable_llama() -> Path:
    folder = portable_llama_folder()
    if not any(folder.glob("*.whl")):
        print("Compiling llama.cpp for every generation of processor. This takes some minutes, once.", file=sys.stderr)
        options = ("--no-deps", "--no-cache-dir", "--no-binary", "llama-cpp-python")
        _pip_wheel(folder, *options, _llama_requirement(), SKBUILD_CMAKE_DEFINE=f"CMAKE_PROJECT_INCLUDE={PORTABLE}")
    return next(folder.glob("*.whl"))


def _llama_requirement() -> str:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return str(next(need for need in project["dependencies"] if need.startswith("llama-cpp-python")))


def _pip_wheel(folder: Path, *arguments: str, **variables: str) -> None:
    command = [sys.executable, "-m", "pip", "wheel", "--wheel-dir", str(folder), *arguments]
    if subprocess.run(command, env=os.environ | variables, check=False).returncode:
        sys.exit("pip could not build the wheels. Its message is above.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    build_wheels(parser.parse_args().folder)
