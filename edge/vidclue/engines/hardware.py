"""How much of the machine this process may use."""

import ctypes
import math
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that this process may run on, within its container's CPU limit."""
    limits: list[float] = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for values in _group_limits(root, "cpu", ("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):
        limits.append(values[0] / values[1])
    return max(1, math.floor(min(limits)))


def usable_memory(root: Path = Path("/")) -> int:
    """In bytes, within the container's limit."""
    limits = _group_limits(root, "memory", ("memory.max",), ("memory.limit_in_bytes",))
    return min([psutil.virtual_memory().total, *(values[0] for values in limits)])


def return_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread alone, so each would hold its own peak for good."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _group_limits(root: Path, controller: str, v2: tuple[str, ...], v1: tuple[str, ...]) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each above it that sets a limit."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        relative = Path(group.lstrip("/"))
        for level in (relative, *relative.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            values = [value for file in (v1 if controllers else v2) for value in _read(folder / file).split()]
            if values and all(map(str.isdigit, values)):
                yield [int(value) for value in values]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
