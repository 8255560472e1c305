"""Search, ask and the size of the index in a library of 10, 100 and 1,000 hours.

    python benchmarks/scale.py FOLDER RECORDING...

The recordings are indexed once, as seeds for `archive`. FOLDER needs about 5 GB. Each size gets a line of JSON.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from archive import VIDEO_SECONDS, Archive, Planted, read_seed
from footage import SAMPLE

from vidclue import Library
from vidclue.engines import Engines

PLANTED_BY_HOURS = {10: 20, 100: 50, 1000: 79}
QUESTIONS = 12


def timed(work, *arguments, **options):
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def peak_mb() -> int:
    """This process's own. `getrusage` would include that of the process which started it."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1000


def reaches(hits, moment: Planted) -> bool:
    return any(hit.video.id == moment.video_id and hit.start <= moment.time <= hit.end for hit in hits)


def ask_and_search(folder: Path, planted: list[Planted]) -> dict[str, object]:
    """Run in a new process, so that the memory is only that of asking."""
    with Library(folder) as library:
        findable = [moment for moment in planted if reaches(library.search(moment.query, moment.video_id), moment)]
        library.search("warm up")
        searches = [timed(library.search, moment.query) for moment in findable]
        library.warm()
        asked = [moment for moment in planted if moment.question]
        asked = asked[:: len(asked) // QUESTIONS][:QUESTIONS]
        answers = [timed(library.ask, moment.question) for moment in asked]
    right = sum(moment.answer in (answer.text or "") for moment, (answer, _) in zip(asked, answers, strict=True))
    return {
        "found_in_own_video": f"{len(findable)}/{len(planted)}",
        "also_in_top_10": f"{sum(map(reaches, (hits for hits, _ in searches), findable))}/{len(findable)}",
        "search_ms": round(1000 * statistics.median(seconds for _, seconds in searches)),
        "ask_s": round(statistics.median(seconds for _, seconds in answers), 2),
        "ask_right": f"{right}/{len(asked)}",
        "peak_mb": peak_mb(),
    }


def command_seconds(folder: Path, *arguments: str, runs: int = 3) -> float:
    command, environment = [sys.executable, "-m", "vidclue", *arguments], os.environ | {"VIDCLUE_LIBRARY": str(folder)}
    times = [timed(subprocess.run, command, env=environment, check=True, capture_output=True)[1] for _ in range(runs)]
    return round(statistics.median(times), 2)


def measure(folder: Path, planted: list[Planted]) -> dict[str, object]:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        warm = fresh.submit(ask_and_search, folder / "library", planted).result()
    return warm | {
        "cold_search_s": command_seconds(folder / "library", "search", planted[0].query),
        "help_s": command_seconds(folder / "library", "--help"),
        "list_s": command_seconds(folder / "library", "list"),
        "unchanged_index_s": command_seconds(folder / "library", "index", str(folder / "videos")),
    }


def open_archive(folder: Path, recordings: list[Path]) -> Archive:
    with Library(folder / "seeds") as library:
        for failure in library.index(SAMPLE, *recordings).failures:
            raise failure
        seeds = [read_seed(library.folder, library.video(path)) for path in (SAMPLE, *recordings)]
        return Archive(folder, seeds[1:], seeds[0], Engines(library.profile))


def grow(archive: Archive, hours: int) -> dict[str, object]:
    videos = round(hours * 3600 / VIDEO_SECONDS) - archive.videos
    wanted = PLANTED_BY_HOURS[hours] - sum(bool(moment.question) for moment in archive.planted)
    every = videos // wanted
    writes = [archive.add(plant=number % every == 0 and number < wanted * every) for number in range(videos)]
    archive.database.close()
    return {
        "hours": hours,
        "mb_per_hour": round(archive.database.path.stat().st_size / 1e6 / hours, 1),
        "add_video_ms": round(1000 * statistics.mean(writes[-20:])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("recordings", type=Path, nargs="+")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if (folder / "library").exists():
        parser.error(f"{folder / 'library'} is there from an earlier run. Remove it first.")
    archive = open_archive(folder, arguments.recordings)
    for hours in PLANTED_BY_HOURS:
        print(json.dumps(grow(archive, hours) | measure(folder, archive.planted)), flush=True)
    print(json.dumps(one_day(archive, folder)))
    print(json.dumps(adding(folder)))


def adding(folder: Path) -> dict[str, float]:
    """`vidclue index` on a new file, in an empty library and in the large one, by turns."""
    times: dict[str, list[float]] = {"empty": [], "library": []}
    for turn in range(3):
        new = folder / f"new-{turn}.mp4"
        new.write_bytes(SAMPLE.read_bytes() + bytes(8 * turn))
        shutil.rmtree(folder / "empty", ignore_errors=True)
        for name, taken in times.items():
            taken.append(command_seconds(folder / name, "index", str(new), runs=1))
    return {f"index_sample_in_{name}_s": statistics.median(taken) for name, taken in times.items()}


def one_day(archive: Archive, folder: Path) -> dict[str, object]:
    """Add a recording of 24 hours to the large library, ask it, and forget it."""
    writing = archive.add(plant=True, seconds=24 * 3600)
    moment = archive.planted[-1]
    with Library(folder / "library") as library:
        library.warm()
        (_, first), (answer, again) = (timed(library.ask, moment.question, moment.video_id) for _ in range(2))
        _, forgetting = timed(library.forget, moment.video_id)
    seconds = {"day_write_s": writing, "day_first_ask_s": first, "day_next_ask_s": again, "forget_s": forgetting}
    return {"day_ask_right": moment.answer in (answer.text or ""), **{k: round(v, 2) for k, v in seconds.items()}}


if __name__ == "__main__":
    main()
