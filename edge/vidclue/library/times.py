"""Reading the times that people type: on a player's clock, or on the calendar."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from time import tzname
from typing import TypeAlias, TypeVar

from vidclue.errors import InputError
from vidclue.library.reports import several
from vidclue.records import Span, Video, Window, clock

Time: TypeAlias = float | str | datetime
"""Seconds, `1:30`, `1:02:05` or `5m` on the player's clock; or when it was recorded, such as `14 March 02:00`."""

Record = TypeVar("Record", bound=Span)

_CLOCK = re.compile(r"(?:(?:(\d{1,4}):(?=\d\d?:))?(\d{1,6}):(?=[0-5]\d(?!\d)))?(\d{1,7}(?:[.,]\d+)?)")
_UNITS = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]+)[\s,]*")
_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
    **dict.fromkeys(("y", "year", "years"), 365 * 86400),
}
_LEAP_YEAR = 2000
_DAYS_AGO = {"today": 0, "yesterday": 1}
_EXAMPLES = "Write 90, 1:30 or 1:02:05 for a place in the video, or 2026-03-14 02:00 for when it was recorded."


@dataclass(frozen=True, slots=True)
class Period:
    """What `start` and `end` leave of some videos, and a note on how they were understood."""

    windows: tuple[Window, ...]
    notes: tuple[str, ...] = ()

    def within(self, records: Iterable[Record]) -> tuple[Record, ...]:
        """Those of one video's records that reach into its window."""
        return tuple(r for r in records if any(r.start < w.end and r.end > w.start for w in self.windows))


def period(videos: Sequence[Video], start: Time | None, end: Time | None) -> Period:
    if start is None and end is None:
        return Period(tuple(Window(0.0, video.duration, video) for video in videos))
    first, last = player_time(0.0 if start is None else start), math.inf if end is None else player_time(end)
    if first is None or last is None:
        return _on_the_calendar(videos, start, end)
    understood = f"{clock(first)} to {'the end' if end is None else clock(last)} on the player's clock"
    if first >= last:
        raise InputError(f"The range {understood} is empty. Make --to later than --from.")
    windows = tuple(Window(first, min(last, v.duration), v) for v in videos if first < v.duration)
    if not windows:
        longest = max(videos, key=lambda video: video.duration)
        raise InputError(f"{longest.path}: it ends at {clock(longest.duration)}, before {clock(first)}. Start earlier.")
    return Period(windows, (f"Looked at {understood}.",))


def check(start: Time | None, end: Time | None) -> None:
    """Refuse a time that cannot be read, before anything is indexed for it."""
    if any(time is not None and player_time(time) is None for time in (start, end)):
        _range(start, end, _LEAP_YEAR)


def player_time(time: Time) -> float | None:
    """Seconds, or None for anything that is not written as a place in a video."""
    if isinstance(time, datetime):
        return None
    if not isinstance(time, str):
        if not 0 <= time < math.inf:
            raise InputError(f"{time} is not a time. {_EXAMPLES}")
        return float(time)
    if match := _CLOCK.fullmatch(time.strip()):
        hours, minutes, seconds = (float(number.replace(",", ".")) for number in match.groups("0"))
        return hours * 3600 + minutes * 60 + seconds
    return length(time)


def length(text: str) -> float | None:
    """The seconds in `90s`, `1h 30m` or `2 weeks`."""
    text = text.strip().lower()
    pieces = _UNITS.findall(text)
    if not pieces or _UNITS.sub("", text) or any(unit not in _SECONDS_IN for _, unit in pieces):
        return None
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in pieces)


def calendar_time(time: Time) -> datetime:
    """One moment, in local time unless it names its zone. Without a year, the latest that is not in the future."""
    now = datetime.now().astimezone()
    moment = _on_day(time, None, now.year)
    return moment if moment <= now else _on_day(time, None, now.year - 1)


def describe(moment: datetime) -> str:
    local = moment.astimezone()
    seconds = f":{local:%S}" if local.second else ""
    return f"{local:%a} {local.day} {local:%b %Y %H:%M}{seconds} {local:%Z}"


def _on_the_calendar(videos: Sequence[Video], start: Time | None, end: Time | None) -> Period:
    dated = [(video, video.recorded_at) for video in videos if video.recorded_at]
    undated = [video for video in videos if not video.recorded_at]
    if not dated:
        raise InputError(f"{several(undated)}: no recording time is known. Give it with `index --recorded-at`.")
    # A date without a year means the latest year in which something was recorded then.
    years = sorted({at.astimezone().year - back for _, at in dated for back in (0, 1)}, reverse=True)
    readings = []
    for year in years:
        with suppress(InputError):  # 29 February.
            bounds = _range(start, end, year)
            readings.append((bounds, _windows(dated, *bounds)))
    readings = readings or [(_range(start, end, _LEAP_YEAR), ())]
    (first, last), windows = next((reading for reading in readings if reading[1]), readings[0])
    understood = " ".join(f"{word} {describe(at)}" for word, at in (("from", first), ("to", last)) if at)
    if first and last and first >= last:
        raise InputError(f"The range {understood} is empty. Make --to later than --from.")
    notes = [f"Looked at what was recorded {understood}." if windows else f"Nothing was recorded {understood}."]
    if undated:
        notes.append(f"{several(undated)}: left out, with no recording time. Give it with `index --recorded-at`.")
    return Period(windows, tuple(notes))


def _windows(
    dated: Sequence[tuple[Video, datetime]], first: datetime | None, last: datetime | None
) -> tuple[Window, ...]:
    windows = (
        Window(
            max(0.0, (first - at).total_seconds()) if first else 0.0,
            min(video.duration, (last - at).total_seconds()) if last else video.duration,
            video,
        )
        for video, at in dated
    )
    return tuple(window for window in windows if window.seconds > 0)


def _range(start: Time | None, end: Time | None, year: int) -> tuple[datetime | None, datetime | None]:
    """A bound with no date takes the other's, across midnight if need be. A whole day as the end includes that day."""
    day = timedelta(days=1)
    if start is not None and end is not None and not _names(start, "day"):
        last = _on_day(end, None, year)
        same_day = _on_day(start, last, year)
        return (same_day if same_day < last else _on_day(start, last - day, year)), last
    first = None if start is None else _on_day(start, None, year)
    if end is None:
        return first, None
    last = _on_day(end, first, first.year if first else year)
    if not _names(end, "hour"):
        last = (last.replace(tzinfo=None) + day).astimezone()
    if first and last <= first:
        last = _on_day(end, first + day, first.year + (last.month < first.month))
    return first, last


def _on_day(time: Time, day: datetime | None, year: int) -> datetime:
    if day is None and not _names(time, "day"):
        raise InputError(f"{time!r} has no date. {_EXAMPLES}")
    if day is None:
        return _parse(time, datetime(year, 1, 1))
    return _parse(time, datetime(year if _names(time, "day") else day.year, day.month, day.day))


def _names(time: Time, field: str) -> bool:
    """Whether the text gives that field, which is so when the default makes no difference to it."""
    one, other = (_parse(time, default) for default in (datetime(2000, 1, 5, 0), datetime(2004, 3, 15, 1)))
    return bool(getattr(one, field) == getattr(other, field))


def _parse(time: Time, default: datetime) -> datetime:
    from dateutil import parser

    if isinstance(time, datetime):
        return time.astimezone(time.tzinfo)
    text = str(time).strip()
    word, _, rest = text.partition(" ")
    if word.lower() in _DAYS_AGO:
        text = f"{date.today() - timedelta(days=_DAYS_AGO[word.lower()])} {rest}"
    try:
        if not isinstance(time, str) or len(text) > 100 or text.startswith("-") or re.fullmatch(r"\d{0,7}", text):
            raise ValueError(text)
        day_first = bool(re.match(r"\d\d?\.\d\d?\.", text))
        moment = parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        return moment.astimezone().astimezone(moment.tzinfo)
    except (ValueError, ArithmeticError, OSError):
        raise InputError(f"{text[:100]!r} is not a time. {_EXAMPLES}") from None


def _zone(name: str | None, offset: int | None) -> int | None:
    """dateutil would take an abbreviation that it does not know as local time."""
    if name and offset is None and name not in tzname:
        raise ValueError(name)
    return offset
