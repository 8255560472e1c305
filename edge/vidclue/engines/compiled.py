"""The cache of compiled graphs. OpenVINO loads one in a quarter of the time that it takes to compile it.

OpenVINO's own cache is not used: it writes in place and trusts what it reads, so a killed process could poison it.
"""

import contextlib
import hashlib
import mmap
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from vidclue.catalog.card import Checksum


def map_compiled(graph: Path, conditions: str, compile_graph: Callable[[], memoryview]) -> mmap.mmap | None:
    """A graph's compiled form, made if there is no sound one for these conditions. None if it cannot be stored.

    Each graph keeps one, in its model's folder, so that it goes when the model does.
    """
    folder = graph.parent / "compiled"
    prefix = f"{graph.name}.{hashlib.sha256(conditions.encode()).hexdigest()[:12]}"
    with contextlib.suppress(OSError):
        if not (path := _find(folder, prefix)):
            folder.mkdir(exist_ok=True)
            with FileLock(folder / f"{graph.stem}-lock"):
                path = _find(folder, prefix) or _store(folder, graph.name, prefix, compile_graph())
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return None


def _find(folder: Path, prefix: str) -> Path | None:
    """A file's name ends in its own checksum."""
    for path in folder.glob(f"{prefix}.{'[0-9a-f]' * 64}"):
        if Checksum(size=path.stat().st_size, sha256=path.suffix[1:]).matches(path):
            return path
    return None


def _store(folder: Path, graph_name: str, prefix: str, compiled: memoryview) -> Path:
    for stale in folder.glob(f"{graph_name}.*"):
        stale.unlink()
    checksum = Checksum.of_bytes(compiled)
    path = folder / f"{prefix}.{checksum.sha256}"
    partial = folder / f"{prefix}.partial"
    try:
        partial.write_bytes(compiled)
        checksum.seal(partial)
        return partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
