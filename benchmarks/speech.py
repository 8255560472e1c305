"""Word error rate and cost of speech settings on the `readings` suite, on one core, without start-up.

python benchmarks/speech.py DATA ["KEY=VALUE ..." ...]

DATA holds readings.flac and readings.txt. Each further argument is the settings of one run.
"""

import sys
import time
from pathlib import Path

from comparison.accuracy import word_error_rate

from vidclue.engines import Engines
from vidclue.indexing.parts import plan
from vidclue.indexing.speech import listen
from vidclue.media.recording import probe
from vidclue.profile import load_profile
from vidclue.records import Span


def measure(data: Path, settings: str) -> str:
    engines = Engines(load_profile("default", ["runtime.threads=1", *settings.split()]))
    recording = probe(data / "readings.flac")

    def hear(span: Span) -> str:
        found = listen(recording, span, engines, engines.profile, lambda _: None)
        return " ".join(utterance.text for utterance in found.utterances)

    hear(Span(0, 2))
    started = time.process_time()
    heard = " ".join(map(hear, plan(recording.duration)))
    speed = recording.duration / (time.process_time() - started)
    engines.close()
    truth = recording.path.with_suffix(".txt").read_text(encoding="utf-8")
    errors = word_error_rate(truth, heard)
    return f"{settings or 'default'}: word error rate {errors:.1f}, {speed:.0f}× real time a core"


if __name__ == "__main__":
    for run in sys.argv[2:] or [""]:
        print(measure(Path(sys.argv[1]), run), flush=True)
