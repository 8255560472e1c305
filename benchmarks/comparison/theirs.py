"""The peers, in a virtual environment of their own and with no network."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from comparison import accuracy
from comparison.bench import Bench
from comparison.figures import Figure
from comparison.processes import ENVIRONMENT, NO_NETWORK, PROBE, Run, run
from vidclue.catalog import find_model
from vidclue.library.times import player_time
from vidclue.profile import load_profile
from vidclue.records import Span

SCRIPTS = Path(__file__).parents[1] / "peers"


def speech(bench: Bench) -> Figure:
    done = _script(bench, "usual_script.py", "transcribe", _models(bench), bench.media("readings"))
    wer = accuracy.word_error_rate((bench.data / "readings.txt").read_text(), done.output)
    return Figure(done.seconds, bench.length("readings"), done.peak_mb, wer=wer)


def usual_index(suite: str, bench: Bench) -> Figure:
    done = _script(bench, "usual_script.py", "index", _models(bench), bench.media(suite), _saved(suite, bench))
    return Figure(done.seconds, bench.length(suite), done.peak_mb)


def usual_ask(suite: str, bench: Bench) -> Figure:
    if not _saved(suite, bench).exists():
        usual_index(suite, bench)
    gguf = find_model(load_profile().models.llm).path("decoder.gguf")
    arguments = (_models(bench), _saved(suite, bench), gguf, bench.questions_file(suite))
    done = _script(bench, "usual_script.py", "ask", *arguments)
    return Figure(done.warm_seconds, peak_mb=done.peak_mb)


def watch_skill(suite: str, bench: Bench) -> Figure:
    done = _watch(suite, bench)
    return Figure(done.seconds, bench.length(suite), done.peak_mb)


def watch_skill_events(suite: str, bench: Bench) -> Figure:
    """It has no search by picture, so an event counts as found if it kept any frame of it."""
    done = _watch(suite, bench)
    kept = [player_time(time) for time in re.findall(r"\(t=([\d:]+),", done.output)]
    events = [span for spans in bench.events(suite).values() for span in spans]
    missed = accuracy.missed(events, [Span(time, time + 1) for time in kept])
    return Figure(done.seconds, bench.length(suite), done.peak_mb, events=len(events), missed=missed)


def every_frame(name: str, bench: Bench) -> Figure:
    return Figure(_script(bench, "every_frame.py", bench.media(name)).seconds, bench.length(name))


def siglip(bench: Bench) -> Figure:
    return Figure(_script(bench, "siglip.py", _models(bench), *bench.frames()).warm_seconds)


def image_handler(bench: Bench) -> Figure:
    """It is part of llama-cpp-python, so it runs in vidclue's environment, on the very same build."""
    return Figure(**json.loads(run(*NO_NETWORK, *PROBE, "image_handler", bench.frames()[0]).lines[-1]))


def _watch(suite: str, bench: Bench) -> Run:
    models = _models(bench)
    with TemporaryDirectory(dir=bench.work) as home:
        Path(home, "models").symlink_to(models)
        options = ("--whisper-model", models / "whisper", "--out-dir", Path(home, "frames"))
        variables = {"WATCHSKILL_DATA_DIR": home, "WATCHSKILL_OFFLINE": 1}
        return _isolated(bench, "watch-skill", "watch", bench.media(suite), *options, **variables)


def _script(bench: Bench, name: str, *arguments: object) -> Run:
    return _isolated(bench, "python", SCRIPTS / name, *arguments)


def _isolated(bench: Bench, program: str, *arguments: object, **variables: object) -> Run:
    settings = {"PYTHONPATH": "", "HF_HUB_OFFLINE": 1, "OMP_NUM_THREADS": len(os.sched_getaffinity(0))}
    return run(*NO_NETWORK, _programs(bench) / program, *arguments, **settings, **variables)


def _saved(suite: str, bench: Bench) -> Path:
    return bench.work / f"{suite}.npz"


def _programs(bench: Bench) -> Path:
    programs = bench.work / "peers" / "bin"
    if not (programs / "watch-skill").exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "-r", SCRIPTS / "requirements.txt"], stdout=sys.stderr, check=True)
    return programs


def _models(bench: Bench) -> Path:
    models = bench.work / "peer-models"
    if not (models / "ocr").exists():
        prepare = [_programs(bench) / "python", SCRIPTS / "prepare.py", models]
        subprocess.run(prepare, env=ENVIRONMENT, stdout=sys.stderr, check=True)
    return models
