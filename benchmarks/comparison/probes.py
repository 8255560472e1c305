"""What is timed from inside a process of its own: `python -m comparison.probes NAME ARGUMENT...`.

The last line of output is a `Figure`'s fields in JSON. Each probe imports only what it needs, since start-up is timed.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from comparison.stopwatch import Stopwatch

Fields = dict[str, float]


def command_line(*arguments: str) -> Fields:
    """The `vidclue` command, with a stopwatch on its models."""
    from vidclue.cli import main

    stopwatch = Stopwatch()
    stopwatch.watch_sessions()
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as end:
        if end.code:
            raise
    return {"seconds": stopwatch.take_seconds()}


def index(path: str) -> Fields:
    began = time.perf_counter()
    from vidclue import Library

    with Library() as library:
        if failed := library.index(path).failures:
            sys.exit(str(failed))
        return {"seconds": time.perf_counter() - began}


def question(verb: str, questions: str) -> Fields:
    from vidclue import Library
    from vidclue.evaluation.questions import read_questions

    with Library() as library:
        verbs = {
            "ask": lambda one: library.ask(one.text, options=one.options),
            "search": lambda one: library.search(one.text),
        }
        stopwatch = Stopwatch()
        stopwatch.watch_sessions()
        stopwatch.watch_llama()
        library.warm()
        first, *rest = read_questions(Path(questions))
        verbs[verb](first)
        stopwatch.take_seconds()
        waits = timed_each(verbs[verb], rest)
        return {"seconds": statistics.median(waits), "in_models": stopwatch.take_seconds() / sum(waits)}


def listing() -> Fields:
    from vidclue import Library

    with Library() as library:
        return {"seconds": statistics.median(timed_each(lambda _: library.listing(), range(5)))}


def siglip(*paths: str) -> Fields:
    from vidclue.engines import Engines
    from vidclue.media.frames import read_image
    from vidclue.profile import load_profile

    with closing(Engines(load_profile())) as engines:
        batches = [[read_image(Path(path))] for path in paths]
        return {"seconds": statistics.median(timed_each(engines.image_text.embed_images, batches)[1:])}


def vlm(*paths: str) -> Fields:
    from vlm import time_vidclue

    from vidclue.media.frames import read_image

    return {"seconds": time_vidclue([read_image(Path(path)) for path in paths])}


def image_handler(path: str) -> Fields:
    from vlm import time_handler

    from vidclue.media.frames import read_image

    with TemporaryDirectory() as folder:
        return {"seconds": time_handler(read_image(Path(path)), Path(folder))}


def timed_each(call: Callable[..., object], arguments: Iterable[object]) -> list[float]:
    waits = []
    for argument in arguments:
        began = time.perf_counter()
        call(argument)
        waits.append(time.perf_counter() - began)
    return waits


if __name__ == "__main__":
    probes = {one.__name__: one for one in (command_line, index, question, listing, siglip, vlm, image_handler)}
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:])))
