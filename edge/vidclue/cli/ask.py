"""`vidclue ask`."""

from pathlib import Path

import click

from vidclue.cli import options, questions
from vidclue.cli.answers import show_answer
from vidclue.cli.printing import show, show_json
from vidclue.cli.progress import ProgressBar
from vidclue.library import jsonform
from vidclue.records import Route

budget_option = click.option(
    "--budget", type=float, metavar="SECONDS", help="How long an answer may take.  [default: 10]"
)
route_option = click.option(
    "--route",
    type=click.Choice(["auto", "direct", "retrieve", "graph"]),
    default="auto",
    callback=lambda _context, _option, name: None if name == "auto" else name,
    help="How much work to do. auto chooses, and does more when the evidence is weak.",
)
explain_option = click.option(
    "--explain", is_flag=True, help="Show the route, each observation and where the time went."
)


@click.command(
    epilog="""\b
Examples:
  vidclue ask "When is the exam?" lecture.mp4
  vidclue ask "What colour is the van?" gate.mp4 --option white --option red
  vidclue ask "What was decided in the last five minutes?" meeting.mkv --report answer.html
  vidclue ask --questions quiz.jsonl course/ --json"""
)
@click.argument("arguments", nargs=-1, type=options.PATH, metavar="QUESTION [PATH]...")
@questions.from_file
@click.option("--option", "choices", multiple=True, metavar="TEXT", help="A possible answer. Give two or more.")
@budget_option
@route_option
@options.time_range
@explain_option
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Also write the answer, its frames and its quotes as one page.",
)
@options.as_json
def command(
    arguments: tuple[str, ...],
    questions_file: Path | None,
    choices: tuple[str, ...],
    budget: float | None,
    route: Route | None,
    start: str | None,
    end: str | None,
    explain: bool,
    report: Path | None,
    as_json: bool,
) -> None:
    """Answer a question, and cite the moments that show it.

    Each PATH is a file or a folder, and is indexed first if it is new. Without one, the whole library is searched.
    """
    if report and questions_file:
        raise click.UsageError("--report is for one question, and does not go with --questions.")
    asked, paths = questions.split(arguments, questions_file, choices)
    library = options.open_library()
    for question in asked:
        with ProgressBar() as bar:
            answer = library.ask(
                question.text,
                *paths,
                options=question.options,
                budget=budget,
                route=route,
                start=start,
                end=end,
                progress=bar,
            )
        if as_json:
            show_json({"id": question.id, **jsonform.answer(answer, explain=explain)})
        else:
            if questions_file:
                show(f"\n{question.text}")
            show_answer(answer, explain)
        if report:
            from vidclue.writers.report import answer_html

            report.write_bytes(answer_html(answer, library.thumbnail))
