"""`vidclue summarize`."""

import click

from vidclue.cli import options
from vidclue.cli.printing import one_line, show, show_json
from vidclue.cli.progress import ProgressBar
from vidclue.library import jsonform
from vidclue.records import clock


@click.command(
    epilog="""\b
Examples:
  vidclue summarize lecture.mp4
  vidclue summarize meeting.mkv --json"""
)
@click.argument("path", type=options.PATH)
@options.as_json
def command(path: str, as_json: bool) -> None:
    """Split a video into chapters, with times. They cover its whole length."""
    with ProgressBar() as bar:
        chapters = options.open_library().summarize(path, progress=bar)
    if as_json:
        show_json({"chapters": [jsonform.chapter(chapter) for chapter in chapters]})
        return
    for chapter in chapters:
        show(f"{clock(chapter.start)}–{clock(chapter.end)}  {one_line(chapter.title)}", bold=True)
        if chapter.summary:
            show(f"    {one_line(chapter.summary)}")
