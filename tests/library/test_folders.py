import os
import shutil
import sys

import pytest
from tone_video import write_tone_video

from vidclue.errors import InputError, MediaError
from vidclue.indexing.jobs import PartJob


def names(records):
    return sorted(record.path.name for record in records)


def test_a_bad_file_fails_alone_and_clutter_is_passed_over(library, tmp_path):
    write_tone_video(tmp_path / "good.mp4")
    write_tone_video(tmp_path / "deep" / "er" / "ALSO.MP4", shade=1)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mkv").write_text("not a video")
    (tmp_path / "._good.mp4").write_bytes(b"\0\5\26\7")
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    (tmp_path / "itself.mp4").symlink_to("itself.mp4")
    (tmp_path / "dangling.mp4").symlink_to("nowhere.mp4")

    report = library.index(tmp_path)

    assert names(report.indexed) == names(library.videos()) == ["ALSO.MP4", "good.mp4"]
    assert names(report.failures) == ["dangling.mp4", "empty.mp4", "itself.mp4", "text.mkv"]


ODD_NAMES = ["講義/é 100%.mp4", "-a:b.mp4", "~draft.mp4", "a'b\"c;[1]*?.mp4", "line\nbreak %d.mp4", "http:x.mp4"]


@pytest.mark.parametrize("name", ODD_NAMES + [os.fsdecode(b"latin-\xe9.mp4")] * (sys.platform == "linux"))
def test_any_name_is_just_a_name(library, tmp_path, monkeypatch, name):
    path = write_tone_video(tmp_path / name)
    monkeypatch.chdir(tmp_path)

    assert library.search("walrus", name)[0].video.path == path
    assert library.forget(name).videos[0].path == path


def test_copies_and_links_are_indexed_once(library, tmp_path, jobs):
    original = write_tone_video(tmp_path / "a" / "one.mp4")
    (tmp_path / "b").mkdir()
    shutil.copy(original, tmp_path / "b" / "two.mp4")
    (tmp_path / "b" / "three.mp4").symlink_to(original)

    report = library.index(tmp_path, original)

    assert (len(report.indexed), len(report.known), len(jobs), len(library.videos())) == (1, 2, 2, 1)
    assert library.search("walrus", tmp_path / "a")[0].video.path == original
    assert library.search("walrus", tmp_path / "b")[0].video.path.parent.name == "b"


def test_a_folder_does_not_take_in_its_namesake(library, tmp_path):
    write_tone_video(tmp_path / "cam" / "a.mp4")
    write_tone_video(tmp_path / "cam2" / "b.mp4", shade=1)
    library.index(tmp_path)

    assert names(library.videos(tmp_path / "cam")) == ["a.mp4"]
    assert {hit.video.path.name for hit in library.search("walrus", tmp_path / "cam")} == {"a.mp4"}
    assert {hit.video.path.name for hit in library.search("walrus")} == {"a.mp4", "b.mp4"}


def test_an_unchanged_folder_is_not_opened(library, tmp_path, monkeypatch):
    write_tone_video(tmp_path / "a.mp4")
    library.index(tmp_path)
    monkeypatch.setattr("vidclue.media.recording.probe", pytest.fail)
    monkeypatch.setattr("vidclue.library.files.content_key", pytest.fail)

    report = library.index(tmp_path)

    assert (report.indexed, names(report.known), report.notes) == ((), ["a.mp4"], ())


def test_sound_alone_and_picture_alone(library, tmp_path):
    sound = write_tone_video(tmp_path / "sound.m4a", picture=False)
    silent = write_tone_video(tmp_path / "silent.mp4", sound=False)

    assert [said.text for said in library.transcript(sound)] == ["The walrus.", "The quince."]
    assert library.thumbnail(sound, 1) is None
    assert not library.transcript(silent)
    assert library.thumbnail(silent, 1).startswith(b"\xff\xd8")
    assert library.info(sound).gaps == library.info(silent).gaps == ()


def test_a_crash_in_one_file_does_not_stop_the_rest(library, tmp_path, monkeypatch):
    write_tone_video(tmp_path / "a.mp4")
    write_tone_video(tmp_path / "b.mp4", shade=1)
    run = PartJob.run
    monkeypatch.setattr(PartJob, "run", lambda job, *rest: 1 / 0 if job.recording.path.stem == "a" else run(job, *rest))

    report = library.index(tmp_path)

    assert (names(report.failures), names(report.indexed), report.known) == (["a.mp4"], ["b.mp4"], ())
    assert "ZeroDivisionError" in report.failures[0].cause


def test_a_question_goes_on_without_a_bad_file_and_says_so(library, tmp_path):
    write_tone_video(tmp_path / "good.mp4")
    (tmp_path / "bad.mp4").touch()

    hits = library.search("walrus", tmp_path)

    assert hits[0].video.path.name == "good.mp4"
    assert "bad.mp4" in hits.notes[0]


def test_nothing_to_ask_is_an_error(library, tmp_path):
    with pytest.raises(InputError, match="library is empty"):
        library.search("walrus")
    with pytest.raises(MediaError, match="no such file"):
        library.search("walrus", tmp_path / "typo.mp4")
    with pytest.raises(MediaError, match="no video or audio file"):
        library.search("walrus", tmp_path)
    with pytest.raises(InputError, match="not a path"):
        library.index("")


@pytest.mark.parametrize(
    ("question", "cause"),
    [(" \n", "empty"), ("why " * 1_000_000, "limit"), ("caf\udce9?", "Unicode")],
    ids=["empty", "long", "bytes"],
)
def test_a_bad_question_is_refused_before_anything_is_indexed(library, tmp_path, question, cause):
    with pytest.raises(InputError, match=cause):
        library.ask(question, write_tone_video(tmp_path / "a.mp4"))
    assert library.videos() == []
