"""`vidclue chat`."""

import sys
from collections.abc import Iterator

import click

from vidclue.cli import options
from vidclue.cli.answers import show_answer
from vidclue.cli.ask import budget_option, explain_option
from vidclue.cli.printing import show, tell
from vidclue.cli.progress import ProgressBar
from vidclue.errors import InputError
from vidclue.records import Answer


@click.command(
    epilog="""\b
Examples:
  vidclue chat lecture.mp4
  vidclue chat course/ --budget 20"""
)
@options.paths
@budget_option
@options.time_range
@explain_option
def command(paths: tuple[str, ...], budget: float | None, start: str | None, end: str | None, explain: bool) -> None:
    """Ask one question after another. The models stay loaded, and "he", "it" or "what next?" follow on."""
    library = options.open_library()
    with ProgressBar() as bar:
        library.index(*paths, progress=bar)
    if not library.videos(*paths):
        raise InputError("There is nothing to ask about. Name a recording, or add some with `vidclue index`.")
    library.warm()
    history: list[Answer] = []
    for question in _typed():
        try:
            answer = library.ask(question, *paths, budget=budget, history=history, start=start, end=end)
        except InputError as error:
            tell(f"Error: {error}", "red")
            continue
        if answer.question != " ".join(question.split()):
            tell(f"Taken as: {answer.question}")
        show_answer(answer, explain)
        show("")
        history.append(answer)


def _typed() -> Iterator[str]:
    interactive = sys.stdin.isatty()
    if interactive:
        tell("Ask a question. Ctrl-D or `exit` leaves.")
    while True:
        try:
            line = input("? " if interactive else "").strip()
        except EOFError:
            return
        if line in ("exit", "quit"):
            return
        if line:
            yield line
