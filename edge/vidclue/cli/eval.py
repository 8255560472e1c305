"""`vidclue eval`."""

from dataclasses import asdict
from pathlib import Path

import click

from vidclue.cli import options
from vidclue.cli.ask import budget_option, route_option
from vidclue.cli.printing import one_line, show, show_json, tell
from vidclue.cli.progress import ProgressBar
from vidclue.evaluation.questions import read_questions
from vidclue.library import files
from vidclue.records import Route


@click.command(
    epilog="""\b
Examples:
  vidclue eval quiz.jsonl lecture.mp4
  vidclue eval 2_needle.json MLVU/video/ --json"""
)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.paths
@budget_option
@route_option
@click.option("--every", type=click.IntRange(1), default=1, metavar="N", help="Ask only every Nth question.")
@options.as_json
def command(
    file: Path, paths: tuple[str, ...], budget: float | None, route: Route | None, every: int, as_json: bool
) -> None:
    """Score vidclue on questions with known answers.

    FILE holds JSON Lines of {"question", "answer", "options"?, "spans"?, "video"?, "kind"?}, or the annotations of
    Video-MME or MLVU. A question that names a video is put to the file of that name under PATH. Each wrong answer
    is printed to standard error.
    """
    from vidclue.evaluation.scoring import Mark, recordings, tallies

    questions = read_questions(file)[::every]
    library = options.open_library()
    found = [one.path for group in files.find(map(files.canonical, paths)) for one in group]
    named = recordings(questions, found or [video.path for video in library.videos()])
    marks = []
    for question in questions:
        where = [named[question.video]] if question.video else paths
        with ProgressBar() as bar:
            answer = library.ask(
                question.text, *where, options=question.options, budget=budget, route=route, progress=bar
            )
        marks.append(Mark(question, answer))
        if not marks[-1].right:
            tell(f"{question.id}: {question.text} Expected {question.answer!r}, got {answer.text!r}.")
    if as_json:
        show_json({"scores": [asdict(tally) for tally in tallies(marks)]})
        return
    show(f"{'kind':24}{'questions':>10}{'right %':>9}{'precision %':>13}{'cited %':>9}{'median s':>10}", bold=True)
    for tally in tallies(marks):
        precision, cited = ("-" if share is None else f"{share:.0f}" for share in (tally.precision, tally.cited))
        show(
            f"{one_line(tally.kind):24}{tally.questions:10}{tally.right:9.0f}{precision:>13}{cited:>9}{tally.median_seconds:10.2f}"
        )
