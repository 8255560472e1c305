"""Progress on standard error: a bar with the time left on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
from time import monotonic
from typing import TYPE_CHECKING, Self

from vidclue.cli.printing import one_line, tell
from vidclue.library.reports import Progress
from vidclue.records import clock

if TYPE_CHECKING:
    from rich.progress import Progress as Display

LOG_EVERY = 15.0
"""Seconds."""


class ProgressBar:
    """Pass it as `progress`. It shows nothing unless there is work to wait for, and clears itself on leaving."""

    def __init__(self) -> None:
        self._display: Display | None = None
        self._first: Progress | None = None
        self._began = self._logged = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def __call__(self, progress: Progress) -> None:
        now = monotonic()
        if self._first is None or self._first.phase != progress.phase:
            self._first, self._began = progress, now
        label = f"{progress.phase.capitalize()} {one_line(progress.path.name)}"
        gained, elapsed = progress.done - self._first.done, now - self._began
        left = (
            f"{clock((progress.total - progress.done) * elapsed / gained)} left" if gained > 0 and elapsed > 2 else ""
        )
        if sys.stderr.isatty():
            self._display = display = self._display or _started()
            display.update(
                display.task_ids[0], description=label, completed=progress.done, total=progress.total, left=left
            )
        elif now - self._logged > LOG_EVERY:
            self._logged = now
            tell(f"{label}: {progress.done / progress.total:.0%}  {left}".rstrip())

    def clear(self) -> None:
        """Take the bar away, so that something else can be printed."""
        if self._display:
            self._display.stop()
        self._display = self._first = None


def _started() -> Display:
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    display = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=44)),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
    )
    display.add_task("", left="")
    display.start()
    return display
