"""`vidclue activity`."""

import click

from vidclue.cli import options
from vidclue.cli.printing import show_citations, show_json, tell, tell_notes
from vidclue.cli.progress import ProgressBar
from vidclue.library import jsonform


@click.command(
    epilog="""\b
Examples:
  vidclue activity gate.mp4
  vidclue activity cameras/gate --from "14 March 02:00" --to 04:00"""
)
@options.paths
@options.time_range
@options.as_json
def command(paths: tuple[str, ...], start: str | None, end: str | None, as_json: bool) -> None:
    """List everything that moved in a fixed view, in the order that it happened."""
    with ProgressBar() as bar:
        moved = options.open_library().activity(*paths, start=start, end=end, progress=bar)
    if as_json:
        show_json(jsonform.hits(moved))
        return
    tell_notes(moved.notes)
    show_citations(moved)
    if not moved:
        tell("No movement was found.")
