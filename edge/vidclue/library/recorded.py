"""When a recording began, from its file's name or its metadata."""

import re
from datetime import UTC, datetime
from pathlib import Path

_IN_NAME = re.compile(
    r"""(?<!\d)(?P<year>(?:19|20)\d\d)(?P<dash>[-_.]?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)
    (?:
        (?:[-_T ]{0,3}|\ at\ )
        (?P<hour>\d\d|\d(?=\D))(?P<colon>[-_.:h]?)(?P<minute>\d\d)(?:[-_.:m]?(?P<second>\d\d)(?:\d{3})?)?
        (?:\s?(?P<half>[AP]M)(?![a-z]))?(?P<utc>Z)?(?![pi]\b|[pi]_)
    )?(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_NAMED_IN_UTC = ("GMT", "PXL_")
"""Zoom's cloud recordings and Pixel phones."""


def recording_time(path: Path, in_metadata: datetime | None) -> tuple[datetime | None, str]:
    """The time and where it came from.

    A time in the name comes first: recorders put the start there, while the metadata often has the time of export.
    Four bare digits after the date may be a counter, so they come after the metadata, as a date alone does.
    """
    named = [
        (moment, bool(match["second"] or match["colon"]))
        for match in _IN_NAME.finditer(path.stem)
        if (moment := _read(match))
    ]
    for moment, is_surely_a_time in named:
        if is_surely_a_time:
            return moment, "file name"
    if in_metadata:
        return in_metadata.astimezone(in_metadata.tzinfo), "metadata"
    return (named[0][0], "file name") if named else (None, "")


def _read(match: re.Match[str]) -> datetime | None:
    year, month, day, hour, minute, second = (
        int(match[name] or 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].upper() == "PM")
    in_utc = match["utc"] or match.string[: match.start()].endswith(_NAMED_IN_UTC)
    try:
        moment = datetime(year, month, day, hour, minute, second)
        return moment.replace(tzinfo=UTC) if in_utc else moment.astimezone()
    except (ValueError, OSError):
        return None
