"""Choosing the videos to forget, and forgetting them."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from vidclue.errors import InputError, NotFoundError
from vidclue.library import files
from vidclue.library.reports import Forgotten, several
from vidclue.library.selection import Chosen, Selection, Target
from vidclue.library.times import calendar_time, describe, length
from vidclue.store.shelf import Shelf

Age = timedelta | datetime | str


def forget(
    shelf: Shelf,
    selection: Selection,
    uploads: Path,
    targets: Sequence[Target],
    *,
    missing: bool,
    older_than: Age | None,
    dry_run: bool,
) -> Forgotten:
    if not targets and not missing and older_than is None:
        raise InputError("Nothing was named. Give a file or a folder, --missing or --older-than.")
    try:
        named = selection.of_all(map(selection.recognise, targets)) if targets else selection.everything()
    except NotFoundError:
        # The same command may have been stopped between deleting the video and scrubbing the file.
        if not dry_run:
            shelf.forget([])
        raise
    chosen, notes = _due(named, missing=missing, older_than=older_than)
    if not dry_run:
        _delete_uploads(chosen, uploads)
        shelf.forget([one.video.id for one in chosen])
    return Forgotten(tuple(one.video for one in chosen), tuple(notes))


def _due(chosen: Sequence[Chosen], *, missing: bool, older_than: Age | None) -> tuple[list[Chosen], list[str]]:
    """Those that meet every condition given, and notes on how the conditions were applied."""
    notes = []
    if older_than is not None:
        cutoff = _cutoff(older_than)
        notes.append(f"Older means recorded before {describe(cutoff)}, or added before then if that is not known.")
        chosen = [one for one in chosen if _ended(one) < cutoff]
    if missing:
        absent = [one for one in chosen if one.state == "missing"]
        chosen = [one for one in absent if all(files.was_deleted(copy) for copy in one.entry.copies)]
        deleted = {one.video.id for one in chosen}
        if kept := [one.video for one in absent if one.video.id not in deleted]:
            notes.append(
                f"{several(kept)}: kept, because its folder or drive may only be unplugged, or it has another copy. "
                "To forget it, name it or its folder without --missing."
            )
    return list(chosen), notes


def _delete_uploads(chosen: Sequence[Chosen], uploads: Path) -> None:
    """The user's own files stay. The library's copy of an upload goes with its index."""
    for path in (copy.path for one in chosen for copy in one.entry.copies if copy.path.is_relative_to(uploads)):
        path.unlink(missing_ok=True)
        if path.parent != uploads:
            with suppress(OSError):
                path.parent.rmdir()


def _ended(one: Chosen) -> datetime:
    began = one.video.recorded_at
    return began + timedelta(seconds=one.video.duration) if began else one.entry.added_at


def _cutoff(age: Age) -> datetime:
    if isinstance(age, str) and (seconds := length(age)) is not None:
        # "6m" is as likely to mean months, and taking it as minutes would forget everything.
        if re.search(r"\d\s*m\b", age, re.IGNORECASE):
            raise InputError(f"{age!r} could be minutes or months. Write it as 90min or 180d.")
        age = timedelta(seconds=min(seconds, time.time()))
    if isinstance(age, timedelta):
        return datetime.now(UTC) - age
    # Without its year, a slip such as "30" would be read as a day of this January.
    if isinstance(age, str) and not re.search(r"\d{4}", age):
        raise InputError(f"{age!r} is not an age. Write it as 12h, 30d, 8w or 1y, or as a date such as 2026-03-14.")
    return calendar_time(age)
