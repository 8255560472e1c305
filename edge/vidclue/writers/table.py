"""Hits as CSV for a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence

from vidclue.records import Citation

COLUMNS = ("video", "time", "start", "end", "recorded_at", "source", "score", "text")

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside quotes.
FORMULA_START = re.compile(r"(?:^|(?<=;))(?=[\"\s]*[=+\-@＝＋－＠])")


def hits_csv(hits: Sequence[Citation]) -> bytes:
    """One row for each hit. The byte order mark is what makes Excel read UTF-8."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(COLUMNS)
    writer.writerows(_row(hit) for hit in hits)
    return table.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _row(hit: Citation) -> tuple[str | float, ...]:
    minutes, second = divmod(int(hit.start), 60)
    hour, minute = divmod(minutes, 60)
    return (
        _as_text(str(hit.video.path)),
        f"{hour}:{minute:02}:{second:02}",  # Without the hour, a spreadsheet reads 1:05 as 65 minutes.
        round(hit.start, 3),
        round(hit.end, 3),
        f"{hit.recorded_at.astimezone():%Y-%m-%d %H:%M:%S}" if hit.recorded_at else "",
        hit.source,
        round(hit.score, 4),
        _as_text(hit.text),
    )


def _as_text(cell: str) -> str:
    return FORMULA_START.sub("'", " ".join(cell.splitlines()))
