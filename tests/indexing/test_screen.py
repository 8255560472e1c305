"""Screen text, read by the real models."""

import json

import numpy as np
import pytest
from painted_video import slide, texture, watched, write_text, write_video
from real_models import require_models

from vidclue.engines import Engines
from vidclue.engines.ocr import Box
from vidclue.indexing.layout import Line, arrange
from vidclue.indexing.screen import ScreenReader
from vidclue.profile import load_profile

CALM = np.zeros((45, 80), bool)


def load_ocr(backend, workers=1):
    require_models("pp-ocr")
    return Engines(load_profile("default", [f"runtime.backend={backend}", f"runtime.threads={workers}"]), workers).ocr


@pytest.fixture(scope="module")
def ocr():
    return load_ocr("auto")


def read(ocr, image):
    return ScreenReader(ocr).read(image, CALM, is_still=True)


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_each_backend_reads_the_samples_slides_with_several_workers(sample_video, backend):
    scenes = json.loads(sample_video.with_suffix(".json").read_text(encoding="utf-8"))["scenes"]
    expected = [(scene["start"], scene["end"], "\n".join(scene["screen"])) for scene in scenes if "screen" in scene]
    found = watched(sample_video, ocr=load_ocr(backend, workers=2)).screen_texts
    assert [(round(text.start), round(text.end), text.text) for text in found] == expected


def test_only_the_line_that_changed_is_read_again_and_a_clock_is_left_out(tmp_path, ocr):
    def paint(time):
        image = slide("Timetable", "The train leaves at 10:45", f"It goes from platform {3 if time < 6 else 8}")
        return write_text(image, f"09:15:{int(time) + 10}", (500, 340), 20)

    class Counting:
        find_lines, texts = ocr.find_lines, []

        def read_line(self, line):
            self.texts.append((reading := ocr.read_line(line)).text)
            return reading

    found = watched(write_video(tmp_path / "a.mp4", paint, 12, rate=5), ocr=Counting())
    assert [text.text for text in found.screen_texts] == [
        f"Timetable\nThe train leaves at 10:45\nIt goes from platform {number}" for number in (3, 8)
    ]
    assert Counting.texts.count("Timetable") == 1


def test_small_text_on_a_large_screen(ocr):
    rows = ["Disk usage reached 93 percent on the backup server", "Retry 4 of 10 failed with error 5021"]
    image = np.full((1080, 1920, 3), 30, np.uint8)
    for place, row in enumerate(rows):
        write_text(image, row, (40, 300 + 60 * place), 13, (220, 220, 220))
    assert read(ocr, image).splitlines() == rows


def test_a_caption_over_moving_footage(tmp_path, ocr):
    wall = texture((1800, 360), low=0, high=200)

    def paint(time):
        image = np.ascontiguousarray(wall[:, round(time * 100) :][:, :640])
        return write_text(image, "Lisbon, March 1998", (40, 320), 22, (255, 255, 255)) if 5 <= time < 7.2 else image

    (caption,) = watched(write_video(tmp_path / "a.mp4", paint, 11), ocr=ocr).screen_texts
    assert caption.text == "Lisbon, March 1998"
    assert 5 <= caption.start < 7.2


def row(text, left, y, height=30):
    width = len(text) * height * 0.45
    return Line(Box(left + width / 2, y, width, height), text)


LAYOUTS = {
    "wrapped rows join, and the title stays apart": (
        [
            row("Tides", 50, 40, 50),
            row("The highest tides are in the Bay of", 50, 110),
            row("Fundy, in Canada.", 50, 145),
        ],
        "Tides\nThe highest tides are in the Bay of Fundy, in Canada.",
    ),
    "bullets stay apart": (
        [row("• Order the new laptops", 50, 100), row("• book the large room for", 50, 135), row("Monday", 75, 170)],
        "Order the new laptops\nbook the large room for Monday",
    ),
    "a short row ends its paragraph": (
        [row("Prices rose again.", 50, 100), row("Wages did not keep up with them at all", 50, 135)],
        "Prices rose again.\nWages did not keep up with them at all",
    ),
    "columns stay apart": (
        [
            row(text, x, y)
            for y, pair in ((100, ("The left side runs", "The right side goes")), (135, ("on here", "on there")))
            for x, text in zip((50, 600), pair, strict=True)
        ],
        "The left side runs on here\nThe right side goes on there",
    ),
    "a small header is not the title": (
        [row("Physics 101", 900, 20, 18), row("Momentum", 50, 70, 50)],
        "Momentum\nPhysics 101",
    ),
    "Chinese rows join without a space": (
        [row("今天我们讨论神经网络的训练方法和", 50, 100), row("常见的问题", 50, 135)],
        "今天我们讨论神经网络的训练方法和常见的问题",
    ),
    "pieces of a row join": ([row("Total:", 50, 100), row("42 euros", 140, 101)], "Total: 42 euros"),
}


@pytest.mark.parametrize(("lines", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(lines, expected):
    assert arrange(lines) == arrange(lines[::-1]) == expected
