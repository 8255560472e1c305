import csv
import io
import random
from datetime import datetime
from pathlib import Path

import pytest

from vidclue.records import Citation, Video
from vidclue.writers.table import hits_csv


def table_of(text, name="gate.mp4"):
    video = Video(1, Path(name), 7200, True, True, recorded_at=datetime(2026, 3, 14, 2))
    return hits_csv([Citation(65.25, 70, video, "speech", text, -0.5)])


def rows(table, delimiter=","):
    return list(csv.reader(io.StringIO(table.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_a_hit_is_one_row_with_its_time_of_day():
    table = table_of('He said "講義",\nand left')
    assert table.startswith(b"\xef\xbb\xbf")
    assert dict(zip(*rows(table), strict=True)) == {
        "video": "gate.mp4",
        "time": "0:01:05",
        "start": "65.25",
        "end": "70",
        "recorded_at": "2026-03-14 02:01:05",
        "source": "speech",
        "score": "-0.5",
        "text": 'He said "講義", and left',
    }


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "＝1"])
def test_a_formula_stays_text(formula):
    row = rows(table_of(formula, name=formula))[1]
    assert row[0] == row[-1] == "'" + formula


@pytest.mark.parametrize("delimiter", ",;")
def test_no_text_starts_a_formula_under_either_separator(delimiter):
    chance = random.Random(7)
    for _ in range(500):
        text = "".join(chance.choices('=+@;," \r\na', k=8))
        cells = [cell for row in rows(table_of(text), delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(("=", "+", "@")) for cell in cells), repr(text)
