"""vidclue through HTTP, from a real `vidclue serve` on loopback that has finished starting."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import psutil

from comparison.bench import Bench
from comparison.figures import Figure
from comparison.probes import timed_each
from comparison.processes import ENVIRONMENT, VIDCLUE

IDLE_PERCENT = 5
POLL_SECONDS = 0.1


def index(name: str, bench: Bench) -> Figure:
    media = bench.media(name)
    with TemporaryDirectory(dir=bench.work) as scratch:
        folder = Path(scratch, "served")
        folder.mkdir()
        with _serving(Path(scratch, "library"), folder) as http:
            # Only now, or the server would begin on it by itself.
            copy = (shutil.copytree if media.is_dir() else shutil.copyfile)(media, folder / media.name)
            seconds = _job_seconds(http, copy)
    return Figure(seconds, bench.length(name))


def warm(verb: str, suite: str, bench: Bench) -> Figure:
    bodies = [
        {"question": one.text, "options": one.options} if verb == "ask" else {"query": one.text}
        for one in bench.questions(suite)
    ]
    with bench.indexed(suite) as library, _serving(library) as http:
        waits = timed_each(lambda body: http.post(verb, json=body).raise_for_status(), bodies)
    return Figure(statistics.median(waits[1:]))


def listing(bench: Bench) -> Figure:
    with bench.indexed("files") as library, _serving(library) as http:
        return Figure(statistics.median(timed_each(lambda _: http.get("videos").raise_for_status(), range(5))))


def index_unchanged(bench: Bench) -> Figure:
    with bench.indexed("files") as library, _serving(library, bench.media("files")) as http:
        return Figure(_job_seconds(http, bench.media("files")))


def _job_seconds(http: httpx2.Client, path: Path) -> float:
    began = time.perf_counter()
    job = http.post("jobs", json={"path": str(path)}).raise_for_status().json()
    while job["state"] in ("queued", "running"):
        time.sleep(POLL_SECONDS)
        job = http.get(f"jobs/{job['id']}").raise_for_status().json()
    if job["state"] != "done" or job["errors"]:
        sys.exit(f"Indexing {path} through HTTP failed: {job['errors']}")
    return time.perf_counter() - began


@contextmanager
def _serving(library: Path, *folders: Path) -> Iterator[httpx2.Client]:
    environment = ENVIRONMENT | {"VIDCLUE_LIBRARY": str(library), "VIDCLUE_TOKEN": ""}
    command = [VIDCLUE, "serve", *folders, "--port", "0"]
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, _, token = server.stdout.readline().strip().partition("#token=")
            if not token:
                sys.exit("The server did not start.")
            while server.cpu_percent(interval=0.5) > IDLE_PERCENT:  # It is loading its models.
                pass
            headers = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=f"{address}api/", headers=headers, timeout=120, trust_env=False) as http:
                yield http
        finally:
            server.terminate()
