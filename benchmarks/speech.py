"""Word error rate and cost of speech settings on the `readings` suite, on one core, without start-up.

python benchmarks/speech.py BENCH ["KEY=VALUE ..." ...]

BENCH is the folder of score.py. Each further argument is the settings of one run.
"""

import runpy
import sys
import time
from pathlib import Path

from vidclue.engines import Engines
from vidclue.indexing.parts import plan
from vidclue.indexing.speech import listen
from vidclue.media.recording import probe
from vidclue.profile import load_profile
from vidclue.records import Span


def measure(bench: Path, settings: str) -> str:
    engines = Engines(load_profile("default", ["runtime.threads=1", *settings.split()]))
    recording = probe(bench / "data" / "readings.flac")

    def hear(span: Span) -> str:
        found = listen(recording, span, engines, engines.profile, lambda _: None)
        return " ".join(utterance.text for utterance in found.utterances)

    hear(Span(0, 2))
    started = time.process_time()
    heard = " ".join(map(hear, plan(recording.duration)))
    speed = recording.duration / (time.process_time() - started)
    engines.close()
    score = runpy.run_path(str(bench / "score.py"))
    truth = recording.path.with_suffix(".txt").read_text(encoding="utf-8")
    errors = 100 * score["word_error_rate"](score["words"](truth), score["words"](heard))
    return f"{settings or 'default'}: word error rate {errors:.1f}, {speed:.0f}× real time a core"


if __name__ == "__main__":
    for run in sys.argv[2:] or [""]:
        print(measure(Path(sys.argv[1]), run), flush=True)
