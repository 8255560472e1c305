"""The picture stage alone, on one core: its cost, and the events that it misses or invents.

python benchmarks/picture.py busy night 4k FILE...

The names are footage with known events, made once in .cache/footage. Other files are only timed.
"""

import pickle
import sys
import time
from itertools import takewhile
from pathlib import Path

from footage import MAKERS, Footage

from vidclue.engines import Engines
from vidclue.indexing.activity import activities
from vidclue.indexing.parts import plan
from vidclue.indexing.picture import watch
from vidclue.media.recording import Recording, open_container, open_decoder, probe
from vidclue.profile import load_profile

CACHE = Path(".cache/footage")
BASELINE_SECONDS = 10.0


def footage_for(name: str) -> Footage:
    if name not in MAKERS:
        return Footage(Path(name), probe(Path(name)).duration)
    note = CACHE / f"{name}.pickle"
    if not note.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        note.write_bytes(pickle.dumps(MAKERS[name](CACHE / f"{name}.mp4")))
    footage: Footage = pickle.loads(note.read_bytes())
    return footage


def every_frame_speed(recording: Recording) -> float:
    """How many times faster than real time one core decodes every frame, and does nothing else."""
    seconds = min(BASELINE_SECONDS, recording.duration)
    with open_container(recording.path) as container:
        stream = recording.picture_in(container)
        open_decoder(recording.path, stream, threads=1)
        started = time.process_time()
        for _ in takewhile(lambda frame: (frame.time or 0) - recording.origin < seconds, container.decode(stream)):
            pass
        return seconds / (time.process_time() - started)


def measure(footage: Footage, engines: Engines) -> str:
    recording = probe(footage.path)
    started = time.process_time()
    parts = [watch(recording, span, engines, engines.profile, lambda _: None) for span in plan(recording.duration)]
    cost = time.process_time() - started
    frames = [frame for part in parts for frame in part.frames]
    megabytes = sum(len(frame.thumbnail) for frame in frames) / 1e6 * 3600 / recording.duration
    line = (
        f"{footage.path.name}: {cost:.1f} core-seconds, {recording.duration / cost:.1f}× real time a core "
        f"(decoding every frame: {every_frame_speed(recording):.1f}×), {len(frames)} frames, "
        f"{megabytes:.1f} MB of thumbnails an hour"
    )
    if footage.events:
        missed = sum(not any(event.start <= frame.time < event.end for frame in frames) for event in footage.events)
        false = sum(all(moved.overlap(event) < -1 for event in footage.events) for moved in activities(frames))
        line += f", {missed} of {len(footage.events)} events missed, {false} false hits"
    return line


def main() -> None:
    engines = Engines(load_profile("default", ["runtime.threads=1"]))
    for name in sys.argv[1:]:
        print(measure(footage_for(name), engines), flush=True)


if __name__ == "__main__":
    main()
