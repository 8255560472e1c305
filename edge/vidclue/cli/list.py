"""`vidclue list`."""

import click

from vidclue.cli import options
from vidclue.cli.printing import counted, short, show, show_json, tell
from vidclue.library import jsonform
from vidclue.library.reports import Listed
from vidclue.records import clock

_STATES = {"present": "", "missing": "  (the file is gone)", "changed": "  (changed since indexing)"}


@click.command(epilog="\b\nExamples:\n  vidclue list\n  vidclue list ~/Videos/course --json")
@options.paths
@options.as_json
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """List the videos in the library, or those under some folders: length, recording time and path."""
    listed = sorted(options.open_library().listing(*paths), key=lambda one: str(one.video.path))
    if as_json:
        show_json([{**jsonform.video(one.video), "state": one.state} for one in listed])
    elif listed:
        show("\n".join(map(_line, listed)))
        tell(f"{counted(len(listed), 'video')}, {clock(sum(one.video.duration for one in listed))} in all.")
    else:
        tell(
            f"{'Nothing there is indexed' if paths else 'The library is empty'}. Add videos with `vidclue index PATH`."
        )


def _line(listed: Listed) -> str:
    video = listed.video
    recorded = f"{video.recorded_at.astimezone():%Y-%m-%d %H:%M}" if video.recorded_at else "-"
    remarks = _STATES[listed.state] + ("" if video.complete else "  (not fully indexed)")
    return f"{clock(video.duration):>8}  {recorded:16}  {short(video.path)}{remarks}"
