import threading

import pytest
from tone_video import write_tone_video

from vidclue.errors import InputError


class Polls(threading.Event):
    """Does one action between each two looks at the folder, on a clock that moves by a second, and then stops."""

    def __init__(self, monkeypatch, actions):
        super().__init__()
        self.now, self._actions = 0, list(actions)
        monkeypatch.setattr("vidclue.library.watching.monotonic", lambda: self.now)

    def wait(self, timeout=None):
        self.now += 1
        (self._actions.pop(0) if self._actions else self.set)()


def test_a_file_is_indexed_once_after_it_stops_growing(library, tmp_path, monkeypatch):
    data = write_tone_video(tmp_path / "source.mp4").read_bytes()
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    growth = [lambda n=n: (inbox / "new.mp4").write_bytes(data[: len(data) * n // 6]) for n in range(1, 7)]
    polls = Polls(monkeypatch, growth + [lambda: None] * 8)

    reports = [(polls.now, report) for report in library.watch(inbox, settle=3, stop=polls)]

    ((when, report),) = reports
    assert (when, report.failures, report.indexed[0].path.name) == (9, (), "new.mp4")


def test_a_bad_file_is_reported_once_and_tried_again_when_it_changes(library, tmp_path, monkeypatch):
    (tmp_path / "a.mp4").write_text("not yet")
    idle = [lambda: None] * 5
    polls = Polls(monkeypatch, [*idle, lambda: write_tone_video(tmp_path / "a.mp4"), *idle])

    reports = list(library.watch(tmp_path, settle=1, stop=polls))

    assert [(len(report.failures), len(report.indexed)) for report in reports] == [(1, 0), (0, 1)]


def test_only_a_folder_can_be_watched(library, tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        library.watch(tmp_path / "typo")
