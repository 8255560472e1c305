"""A command, timed as a whole and line by line."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile

VIDCLUE = Path(sys.executable).with_name("vidclue")
PROBE = (sys.executable, "-m", "comparison.probes")
NO_NETWORK = ("unshare", "--net", "--map-root-user")
ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(Path(__file__).parents[1]),
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "NNCF_CI": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True, slots=True)
class Run:
    seconds: float
    peak_mb: int
    lines: list[str]
    arrivals: list[float]

    @property
    def output(self) -> str:
        return "".join(self.lines)

    @property
    def warm_seconds(self) -> float:
        """The median wait from one line to the next. The first line, which includes start-up, is not counted."""
        return statistics.median(later - earlier for earlier, later in pairwise(self.arrivals))


def run(*arguments: object, **variables: object) -> Run:
    command = [str(argument) for argument in arguments]
    environment = ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    lines, arrivals = [], []
    with TemporaryFile("w+") as errors:
        began = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True) as child:
            for line in child.stdout:
                lines.append(line)
                arrivals.append(time.perf_counter())
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            errors.seek(0)
            sys.exit(f"{errors.read()}{''.join(lines[-20:])}Failed: {shlex.join(command)}")
    return Run(seconds, usage.ru_maxrss * 1024 // 10**6, lines, arrivals)
