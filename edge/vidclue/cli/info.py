"""`vidclue info`."""

import json
from collections.abc import Iterator

import click

from vidclue.cli import options
from vidclue.cli.printing import counted, one_line, show, show_json
from vidclue.library import jsonform
from vidclue.library.reports import VideoInfo
from vidclue.library.times import describe
from vidclue.records import clock

_STATES = {"present": "present", "missing": "gone; its text and thumbnails still answer", "changed": "changed since"}


@click.command(epilog="\b\nExample:\n  vidclue info lecture.mp4")
@click.argument("path", type=options.PATH)
@options.as_json
def command(path: str, as_json: bool) -> None:
    """Show what the library holds on one video, what it lacks, and the settings that it was indexed with."""
    info = options.open_library().info(path)
    if as_json:
        show_json(jsonform.info(info))
        return
    for label, value in _rows(info):
        show(f"{label:11}{one_line(value)}")


def _rows(info: VideoInfo) -> Iterator[tuple[str, str]]:
    video = info.video
    yield "Video", str(video.path)
    yield from (("Also at", str(path)) for path in info.paths if path != video.path)
    yield "File", _STATES[info.state]
    yield "Length", clock(video.duration)
    yield "Recorded", f"{describe(video.recorded_at)} ({info.recorded_from})" if video.recorded_at else "not known"
    yield "Added", describe(info.added_at) + ("" if video.complete else ", not fully indexed")
    spoken = counted(info.words, "word") + (f" ({', '.join(info.languages)})" if info.languages else "")
    yield "Speech", spoken if video.has_sound or info.words else "no sound"
    seen = (counted(info.frames, "frame"), counted(info.screen_texts, "screen text"), counted(info.captions, "caption"))
    yield "Picture", ", ".join(seen) if video.has_picture else "none"
    yield "Entities", f"{info.entities:,}"
    yield from ((gap.cause.capitalize(), f"{clock(gap.start)}–{clock(gap.end)} {gap.source}") for gap in info.gaps)
    yield from (("Note", note) for note in info.notes)
    for stage, settings in info.settings:
        pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in json.loads(settings).items())
        yield "Settings", f"{stage}: {' '.join(pairs)}"
