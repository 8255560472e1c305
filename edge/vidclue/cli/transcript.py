"""`vidclue transcript`."""

import html
from collections.abc import Sequence

import click

from vidclue.cli import options
from vidclue.cli.printing import show, show_json, tell, tell_notes
from vidclue.cli.progress import ProgressBar
from vidclue.library import jsonform
from vidclue.records import Utterance


@click.command(
    epilog="""\b
Examples:
  vidclue transcript lecture.mp4 --format srt > lecture.en.srt
  vidclue transcript meeting.mkv --from 10:00 --to 15:00"""
)
@click.argument("path", type=options.PATH)
@click.option(
    "--format",
    "form",
    type=click.Choice(["txt", "srt", "vtt", "json"]),
    default="txt",
    show_default=True,
    help="txt is the words alone.",
)
@options.time_range
def command(path: str, form: str, start: str | None, end: str | None) -> None:
    """Print what is said in a recording. It is indexed first if it is new."""
    with ProgressBar() as bar:
        transcript = options.open_library().transcript(path, start=start, end=end, progress=bar)
    tell_notes(transcript.notes)
    if form == "json":
        show_json([jsonform.utterance(said) for said in transcript])
    elif text := _FORMS[form](transcript.utterances):
        show(text)
    if not transcript:
        tell("No speech was found.")


def _txt(spoken: Sequence[Utterance]) -> str:
    return "\n".join(said.text for said in spoken)


def _srt(spoken: Sequence[Utterance]) -> str:
    # SubRip has no escapes, so a zero-width space keeps a player from taking words for tags.
    as_text = str.maketrans({"<": "<\u200b", "{": "{\u200b"})
    return "\n".join(
        f"{number}\n{_times(said, ',')}\n{_labelled(said).translate(as_text).replace('-->', '->')}\n"
        for number, said in enumerate(spoken, 1)
    )


def _vtt(spoken: Sequence[Utterance]) -> str:
    cues = (f"{_times(said, '.')}\n{html.escape(_labelled(said), quote=False)}\n" for said in spoken)
    return "\n".join(["WEBVTT\n", *cues])


def _labelled(said: Utterance) -> str:
    return " ".join((f"{said.speaker}: {said.text}" if said.speaker else said.text).split())


def _times(said: Utterance, point: str) -> str:
    start, end = (round(seconds * 1000) for seconds in (said.start, said.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}" for ms in (start, end)
    )


_FORMS = {"txt": _txt, "srt": _srt, "vtt": _vtt}
