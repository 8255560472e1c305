"""vidclue, through its command line and through Python."""

import json
import statistics
from dataclasses import replace
from pathlib import Path

from comparison import accuracy
from comparison.bench import Bench, emptied
from comparison.figures import Figure
from comparison.processes import PROBE, VIDCLUE, run
from vidclue.records import Span

REPEATS = 5


def index(name: str, bench: Bench) -> Figure:
    done = run(*PROBE, "command_line", "index", bench.media(name), VIDCLUE_LIBRARY=emptied(bench.library(name)))
    in_models = json.loads(done.lines[-1])["seconds"] / done.seconds
    return Figure(done.seconds, bench.length(name), done.peak_mb, in_models)


def speech(bench: Bench) -> Figure:
    figure = index("readings", bench)
    heard = run(VIDCLUE, "transcript", bench.media("readings"), "--format", "txt", **_using(bench.library("readings")))
    return replace(figure, wer=accuracy.word_error_rate((bench.data / "readings.txt").read_text(), heard.output))


def index_and_find(name: str, bench: Bench) -> Figure:
    """An event counts as found if `search` gives it, with one hit to spare for each query."""
    figure, events = index(name, bench), bench.events(name)
    missed = sum(
        accuracy.missed(spans, _hits(bench.library(name), "search", query, "--limit", len(spans) + 1))
        for query, spans in events.items()
    )
    return replace(figure, events=sum(map(len, events.values())), missed=missed)


def index_and_list_activity(name: str, bench: Bench) -> Figure:
    figure, (spans,) = index(name, bench), bench.events(name).values()
    hits = _hits(bench.library(name), "activity")
    missed, false_hits = accuracy.missed(spans, hits), accuracy.false_hits(spans, hits)
    return replace(figure, events=len(spans), missed=missed, false_hits=false_hits)


def warm(verb: str, suite: str, bench: Bench) -> Figure:
    with bench.indexed(suite) as library:
        done = run(VIDCLUE, verb, "--questions", bench.questions_file(suite), "--json", **_using(library))
    return Figure(done.warm_seconds, peak_mb=done.peak_mb)


def cold(verb: str, suite: str, bench: Bench) -> Figure:
    """A new process for each question."""
    questions = bench.questions(suite)
    with bench.indexed(suite) as library:
        runs = [
            run(VIDCLUE, verb, one.text, bench.media(suite), *(f"--option={o}" for o in one.options), **_using(library))
            for one in questions[:: max(1, len(questions) // REPEATS)][:REPEATS]
        ]
    return Figure(statistics.median(one.seconds for one in runs), peak_mb=max(one.peak_mb for one in runs))


def show_help(_: Bench) -> Figure:
    return _repeated("--help")


def listing(bench: Bench) -> Figure:
    with bench.indexed("files") as library:
        return _repeated("list", **_using(library))


def index_unchanged(bench: Bench) -> Figure:
    with bench.indexed("files") as library:
        return _repeated("index", bench.media("files"), **_using(library))


def python_index(name: str, bench: Bench) -> Figure:
    figure = probe("index", bench.media(name), **_using(emptied(bench.library(name))))
    return replace(figure, length=bench.length(name))


def python_warm(verb: str, suite: str, bench: Bench) -> Figure:
    with bench.indexed(suite) as library:
        return probe("question", verb, bench.questions_file(suite), **_using(library))


def python_listing(bench: Bench) -> Figure:
    with bench.indexed("files") as library:
        return probe("listing", **_using(library))


def python_index_unchanged(bench: Bench) -> Figure:
    with bench.indexed("files") as library:
        return probe("index", bench.media("files"), **_using(library))


def one_frame(model: str, bench: Bench) -> Figure:
    return probe(model, *bench.frames())


def probe(*arguments: object, **variables: object) -> Figure:
    return Figure(**json.loads(run(*PROBE, *arguments, **variables).lines[-1]))


def _repeated(*arguments: object, **variables: object) -> Figure:
    return Figure(statistics.median(run(VIDCLUE, *arguments, **variables).seconds for _ in range(REPEATS)))


def _hits(library: Path, *arguments: object) -> list[Span]:
    reply = json.loads(run(VIDCLUE, *arguments, "--json", **_using(library)).output)
    return [Span(hit["start"], hit["end"]) for hit in reply["hits"]]


def _using(library: Path) -> dict[str, Path]:
    return {"VIDCLUE_LIBRARY": library}
