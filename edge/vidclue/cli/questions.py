"""What `ask` and `search` share: a question on the command line, or a file of them."""

from pathlib import Path

import click

from vidclue.evaluation.questions import Question, read_questions

from_file = click.option(
    "--questions",
    "questions_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.jsonl",
    help='Take the questions from a file, one {"id", "question", "options"?} a line.',
)


def split(
    arguments: tuple[str, ...], file: Path | None, options: tuple[str, ...] = ()
) -> tuple[list[Question], tuple[str, ...]]:
    """The questions and the paths. As with grep, the question comes first unless a file supplies it."""
    if file is None:
        return [Question(None, arguments[0] if arguments else "", options)], arguments[1:]
    if options:
        raise click.UsageError("--option does not go with --questions. Put the options in the file.")
    return read_questions(file), arguments
