"""The options that commands share, and the library and profile that they name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from vidclue.library import Library

if TYPE_CHECKING:
    from vidclue.profile import Profile

Command = TypeVar("Command", bound=Callable[..., Any])

# The library checks paths, since a file that is gone may still answer, and a bad one has to fail alone.
PATH = click.Path(readable=False)

paths = click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def time_range(command: Command) -> Command:
    """`--from` and `--to`, as `start` and `end`."""
    start = click.option(
        "--from",
        "start",
        metavar="TIME",
        help='Start here: a place in the video (90, 1:30, 1:02:05), or when it was recorded ("14 March 02:00").',
    )
    end = click.option("--to", "end", metavar="TIME", help="End here. A time of day takes its date from --from.")
    return start(end(command))


def open_library(*overrides: str) -> Library:
    """The user's library, with `--profile`, `--set` and these further settings. It is closed when the command ends."""
    context = click.get_current_context()
    root = context.find_root().params
    return context.with_resource(Library(profile=root["profile"], overrides=[*root["overrides"], *overrides]))


def chosen_profile() -> Profile:
    """What `--profile` and `--set` name, for a command that needs no library."""
    from vidclue.profile import load_profile

    root = click.get_current_context().find_root().params
    return load_profile(root["profile"], root["overrides"])
