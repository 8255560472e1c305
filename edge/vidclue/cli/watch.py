"""`vidclue watch`."""

import click

from vidclue.cli import options
from vidclue.cli.index import tell_problems
from vidclue.cli.printing import short, show, tell
from vidclue.cli.progress import ProgressBar
from vidclue.records import clock


@click.command(epilog="\b\nExample:\n  vidclue watch /srv/cameras/gate --settle 60")
@click.argument("folders", nargs=-1, required=True, type=options.PATH, metavar="FOLDER...")
@click.option(
    "--settle",
    type=click.FloatRange(0.1, 86400),
    default=5.0,
    show_default=True,
    metavar="SECONDS",
    help="How long a file must stay the same before it counts as complete.",
)
def command(folders: tuple[str, ...], settle: float) -> None:
    """Index the files in a folder, and new ones once they stop growing. It runs until Ctrl-C."""
    with ProgressBar() as bar:
        reports = options.open_library().watch(*folders, settle=settle, progress=bar)
        tell(f"Watching {', '.join(folders)}. Ctrl-C stops.")
        for report in reports:
            bar.clear()
            tell_problems(report)
            for video in report.indexed:
                show(f"Indexed {short(video.path)} ({clock(video.duration)})")
