"""`vidclue forget`."""

import click

from vidclue.cli import options
from vidclue.cli.printing import short, show, tell, tell_notes


@click.command(
    epilog="""\b
Examples:
  vidclue forget interview.mp4
  vidclue forget --missing --dry-run
  vidclue forget cameras/gate --older-than 30d"""
)
@options.paths
@click.option("--missing", is_flag=True, help="Only videos whose files were deleted. An unplugged drive's stay.")
@click.option("--older-than", metavar="AGE", help="Only videos recorded longer ago (12h, 30d, 1y), or before a date.")
@click.option("--dry-run", is_flag=True, help="List them, and remove nothing.")
def command(paths: tuple[str, ...], missing: bool, older_than: str | None, dry_run: bool) -> None:
    """Remove every trace of videos from the library. Your own files are not touched."""
    forgotten = options.open_library().forget(*paths, missing=missing, older_than=older_than, dry_run=dry_run)
    tell_notes(forgotten.notes)
    for video in forgotten.videos:
        show(f"{'Would forget' if dry_run else 'Forgot'} {short(video.path)}")
    if not forgotten.videos:
        tell("Nothing to forget.")
