"""The time and peak memory of `vidclue index`, each run into an empty library.

python benchmarks/indexing.py clips            one clip of 10 seconds, then a folder of 200 of 5 seconds
python benchmarks/indexing.py length           a recording of 1 hour, then one of 10
python benchmarks/indexing.py cluster FILE     threads, `--workers 2`, and a Dask cluster of two on loopback
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from footage import SAMPLE, long_talk

from vidclue.media.clips import cut_clip
from vidclue.records import Span


def index(label: str, *arguments: object) -> None:
    with TemporaryDirectory() as library:
        command = [sys.executable, "-m", "vidclue", "index", "--json", *map(str, arguments)]
        began = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"VIDCLUE_LIBRARY": library}, stdout=subprocess.PIPE) as run:
            output = run.stdout.read()
            _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit(f"{label}: indexing failed")
    length = sum(video["duration"] for video in json.loads(output)["indexed"])
    figures = {
        "seconds": round(seconds, 1),
        "x_realtime": round(length / seconds, 1),
        "peak_mb": usage.ru_maxrss // 1000,
    }
    print(json.dumps({"run": label, **figures}), flush=True)


def cut(path: Path, start: float, seconds: float) -> Path:
    with path.open("wb") as file:
        cut_clip(SAMPLE, Span(start, start + seconds), file)
    return path


def many_clips(folder: Path, count: int) -> Path:
    """A folder of so many clips of five seconds."""
    pieces = [cut(folder / f"{start}.mp4", start, 5) for start in range(0, 50, 5)]
    (folder / "many").mkdir()
    for number in range(count):
        # Its own title makes each file a different one, with the same work in it.
        with av.open(pieces[number % len(pieces)]) as piece, av.open(folder / "many" / f"{number}.mp4", "w") as clip:
            clip.metadata["title"] = str(number)
            streams = [clip.add_stream_from_template(stream) for stream in piece.streams]
            for packet in piece.demux():
                if packet.dts is not None:
                    packet.stream = streams[packet.stream_index]
                    clip.mux(packet)
    return folder / "many"


def clips(folder: Path) -> None:
    index("one 10 s clip", cut(folder / "one.mp4", 2, 10))
    index("200 clips of 5 s", many_clips(folder, 200))


def length(folder: Path) -> None:
    for hours in (1, 10):
        index(f"{hours} h", long_talk(folder / f"{hours}.mp4", hours * 3600).path)


def cluster(recording: Path) -> None:
    from distributed import LocalCluster

    index("threads", recording)
    index("--workers 2", recording, "--workers", 2)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as dask:
        for state in ("new", "loaded"):
            index(f"--cluster, {state} workers", recording, "--cluster", dask.scheduler_address)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["clips", "length", "cluster"])
    parser.add_argument("file", type=Path, nargs="?", default=SAMPLE)
    arguments = parser.parse_args()
    if arguments.what == "cluster":
        cluster(arguments.file)
        return
    with TemporaryDirectory() as folder:
        {"clips": clips, "length": length}[arguments.what](Path(folder))


if __name__ == "__main__":
    main()
