"""One measurement, and the file that keeps them all."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

import psutil

from comparison.bench import Bench


@dataclass(frozen=True, slots=True)
class Figure:
    seconds: float
    length: float | None = None
    """Of the recordings that were indexed."""
    peak_mb: int | None = None
    in_models: float | None = None
    """The share of the workers' time that went in calls to models."""
    wer: float | None = None
    events: int | None = None
    missed: int | None = None
    false_hits: int | None = None
    other_load: float = 0.0
    """How many of the cores other programs kept busy meanwhile."""
    taken: str = ""


Measure = Callable[[Bench], Figure]


def measured(measure: Measure, bench: Bench) -> Figure:
    began, others = time.perf_counter(), _others_seconds()
    figure = measure(bench)
    load = max(0, _others_seconds() - others) / (time.perf_counter() - began)
    return replace(figure, other_load=round(load, 2), taken=datetime.now().isoformat(timespec="minutes"))


def _others_seconds() -> float:
    times = psutil.cpu_times(percpu=True)
    cores = [times[core] for core in os.sched_getaffinity(0)]
    return sum(core.user + core.nice + core.system + core.steal for core in cores) - sum(os.times()[:4])


class Results:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._rows = json.loads(path.read_text()) if path.exists() else {}

    def get(self, row: str, side: str) -> Figure | None:
        fields = self._rows.get(row, {}).get(side)
        return Figure(**fields) if fields else None

    def keep(self, row: str, side: str, figure: Figure) -> None:
        self._rows.setdefault(row, {})[side] = {key: got for key, got in asdict(figure).items() if got is not None}
        self._path.write_text(json.dumps(self._rows, indent=2))
