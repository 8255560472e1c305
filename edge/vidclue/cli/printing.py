"""Results go to standard output, and everything else to standard error. No text can steer the terminal."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import click

from vidclue.records import Citation, clock

# Control characters, and those that reverse the order of the text around them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from a video or a file name, with each control character spelled out. Line breaks and tabs stay."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return plain(text).replace("\n", " ")


def show(text: str, *, bold: bool = False) -> None:
    """Print a result."""
    click.echo(click.style(plain(text), bold=True) if bold else plain(text))


def show_json(form: object) -> None:
    """Print one line of JSON, and flush it."""
    click.echo(json.dumps(form))


def tell(message: str, colour: str | None = None) -> None:
    """Print one line that is not a result."""
    click.secho(one_line(message), err=True, fg=colour)


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(note, "yellow")


def short(path: Path) -> str:
    """Relative to the working folder, if it lies under that."""
    here = Path.cwd()
    return one_line(str(path.relative_to(here) if path.is_relative_to(here) else path))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show_citations(citations: Iterable[Citation]) -> None:
    """Each as its time range, video, date and source, with its quote below."""
    for citation in citations:
        about = [short(citation.video.path) + (" (the file is gone)" if citation.missing else "")]
        if citation.recorded_at:
            about.append(f"{citation.recorded_at.astimezone():%Y-%m-%d %H:%M:%S}")
        times = click.style(f"{clock(citation.start)}–{clock(citation.end)}", fg="cyan", bold=True)
        click.echo(f"{times}  {click.style('  '.join([*about, citation.source]), dim=True)}")
        for line in plain(citation.text).splitlines():
            click.echo(f"    {line}")
