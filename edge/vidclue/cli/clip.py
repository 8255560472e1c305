"""`vidclue clip`."""

import json
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import click

from vidclue.cli import options
from vidclue.cli.printing import short, show, tell, tell_notes
from vidclue.errors import InputError, MediaError, NotFoundError
from vidclue.library import files, times
from vidclue.records import Span, clock

LONGEST_STEM = 50
"""Characters of the video's name, so that a clip's name fits in 255 bytes."""


@click.command(
    epilog="""\b
Examples:
  vidclue clip lecture.mp4 --from 12:30 --to 13:05 -o proof.mp4
  vidclue clip gate.avi --from "14 March 02:10" --to 02:12
  vidclue ask "Who opened the gate?" --json | vidclue clip --citations - --pad 2 -o evidence"""
)
@click.argument("path", type=click.Path(path_type=Path), required=False)
@options.time_range
@click.option(
    "--citations",
    type=click.File("rb"),
    help="Cut each moment in this output of `ask --json` or `search --json`. - is standard input.",
)
@click.option("--pad", type=click.FloatRange(0), default=0, metavar="SECONDS", help="Add this much on each side.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default=".",
    help="An .mp4 file, or a folder for the clips. By default, the working folder.",
)
@click.option("--force", is_flag=True, help="Replace the --output file if it exists.")
def command(
    path: Path | None,
    start: str | None,
    end: str | None,
    citations: BinaryIO | None,
    pad: float,
    output: Path,
    force: bool,
) -> None:
    """Cut a range of a recording, or each citation of an answer, to an MP4 file that plays anywhere.

    It prints the path of each clip. The cut is exact to the frame.
    """
    from vidclue.media.clips import cut_clip

    cut: Callable[[Path, Span, BinaryIO], None]
    if path and (start or end) and not citations:
        moments, cut = [(path, _range(path, start, end))], cut_clip
    elif citations and not (path or start or end):
        moments, cut = _cited(citations), options.open_library().clip
    else:
        raise click.UsageError("Give a PATH with --from or --to, or else --citations.")
    if output.suffix.lower() in files.SUFFIXES - {".mp4"} and not output.is_dir():
        raise InputError(f"{output}: clips are MP4. End the name in .mp4, or give a folder.")
    if _is_file_name(output):
        _check_target(output, moments, force)

    failed = False
    for source, moment in moments:
        span = Span(max(0, moment.start - pad), moment.end + pad)
        target = output if _is_file_name(output) else _unused_name(output, source, span)
        try:
            _write(target, partial(cut, source, span))
        except (MediaError, NotFoundError) as error:
            tell(f"Error: {error}", "red")
            failed = True
        else:
            show(short(target))
    if failed:
        raise click.exceptions.Exit(1)


def _range(path: Path, start: str | None, end: str | None) -> Span:
    """A place in the video needs no index. A date does, since the library knows when the recording began."""
    times.check(start, end)
    first, last = times.player_time(start or 0), times.player_time(end) if end else math.inf
    if first is not None and last is not None:
        if first >= last:
            raise InputError(f"{path}: the range is empty. Make --to later than --from.")
        return Span(first, last)
    period = times.period([options.open_library().video(path)], start, end)
    tell_notes(period.notes)
    if not period.windows:
        raise InputError(f"{path}: it does not cover that time. `vidclue info` shows when it was recorded.")
    return period.windows[0]


def _cited(file: BinaryIO) -> list[tuple[Path, Span]]:
    try:
        data = file.read()
        results = list(_json_values(data.decode(json.detect_encoding(data))))
        cited = [moment for result in results for moment in result["hits" if "hits" in result else "citations"]]
        moments = [(Path(moment["video"]), Span(float(moment["start"]), float(moment["end"]))) for moment in cited]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{file.name}: no citations in it. Give the output of `ask --json` or `search --json`."
        ) from None
    if not moments:
        raise InputError(f"{file.name}: it cites no moment, so there is nothing to cut. Try another question.")
    return list(dict.fromkeys(moments))


def _json_values(text: str) -> Iterator[Any]:
    """One value on each line, or each spread over several."""
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield value


def _is_file_name(output: Path) -> bool:
    return output.suffix.lower() == ".mp4" and not output.is_dir()


def _check_target(target: Path, moments: list[tuple[Path, Span]], force: bool) -> None:
    if len(moments) > 1:
        raise InputError(f"{target}: one file cannot hold {len(moments)} clips. Give a folder as --output.")
    if not target.exists():
        return
    source = moments[0][0]
    if source.exists() and target.samefile(source):
        raise InputError(f"{target}: this is the recording itself. Choose another --output.")
    if not force:
        raise InputError(f"{target}: it exists. Choose another --output, or add --force to replace it.")


def _unused_name(folder: Path, source: Path, span: Span) -> Path:
    name = f"{source.stem[:LONGEST_STEM]}_{clock(span.start).replace(':', '-')}"
    candidates = (folder / f"{name}{f'_{number}' if number > 1 else ''}.mp4" for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())


def _write(target: Path, cut: Callable[[BinaryIO], None]) -> None:
    """The file appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".clip-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            cut(file)
        draft.replace(target)
