"""Files that are moved, edited, replaced or deleted, and settings that change."""

import json
import os
import shutil

import pytest
from stored import contents
from tone_video import WORDS, write_tone_video

from vidclue import Library
from vidclue.errors import LibraryError, MediaError
from vidclue.indexing.jobs import PartJob
from vidclue.records import Passage


def said(library, path):
    return " ".join(utterance.text for utterance in library.transcript(path))


@pytest.fixture
def talk(library, tmp_path):
    path = write_tone_video(tmp_path / "talks" / "talk.mp4")
    library.index(path)
    return path


def test_a_moved_file_is_not_indexed_again(library, talk, jobs):
    moved = talk.rename(talk.with_name("renamed.mp4"))

    assert library.search("walrus", moved)[0].video.path == moved
    assert jobs == []
    assert library.info(moved).paths == (moved,)


def test_files_that_pass_their_names_along_are_not_indexed_again(library, tmp_path, jobs):
    one, two, three = (tmp_path / f"cam.{number}.mp4" for number in (1, 2, 3))
    library.index(write_tone_video(one, ["fjord"]), write_tone_video(two, ["marmot"]))
    two.rename(three), one.rename(two), write_tone_video(one, ["tundra"]), jobs.clear()

    library.index(tmp_path)

    assert {name for name, _, _ in jobs} == {"cam.1.mp4"}
    assert [said(library, path) for path in (one, two, three)] == ["The tundra.", "The fjord.", "The marmot."]


def test_a_replaced_file_gives_no_stale_answer(library, talk, tmp_path):
    library.index(write_tone_video(tmp_path / "other.mp4", ["fjord"]))
    write_tone_video(talk, ["tundra"])

    before_indexing = library.search("walrus")
    assert not before_indexing
    assert "talk.mp4: changed" in before_indexing.notes[0]
    with pytest.raises(MediaError, match="changed"):
        library.frame(talk, 0)

    assert library.search("tundra", talk)
    assert not library.search("walrus")
    assert len(library.videos()) == 2


def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(library, talk, jobs):
    status, data = talk.stat(), bytearray(talk.read_bytes())
    data[data.index(b"x264 - core")] ^= 1
    talk.write_bytes(data)
    os.utime(talk, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert library.info(talk).state == "changed"
    assert library.index(talk).indexed


def test_a_touched_file_still_answers_without_indexing(library, talk, jobs):
    os.utime(talk, (1e9, 1e9))

    assert library.search("walrus").notes == ()
    assert (library.index(talk).indexed, jobs) == ((), [])


def test_a_file_replaced_by_a_broken_one_neither_answers_nor_is_lost(library, talk, jobs):
    original = talk.read_bytes()
    talk.write_text("oops")
    with pytest.raises(MediaError, match="not a video"):
        library.search("walrus", talk)

    talk.write_bytes(original)
    assert library.search("walrus", talk)
    assert jobs == []


def test_a_deleted_file_still_answers_and_says_that_it_is_gone(library, talk):
    assert not library.search("walrus")[0].missing
    shutil.rmtree(talk.parent)

    for scope in ([], [talk], [talk.parent]):
        assert library.search("walrus", *scope)[0].missing
    assert library.thumbnail(talk, 1).startswith(b"\xff\xd8")
    with pytest.raises(MediaError, match="gone"):
        library.frame(talk, 1)


def test_a_file_that_changes_while_it_is_read_is_not_kept(library, tmp_path, monkeypatch):
    path, run = write_tone_video(tmp_path / "growing.mp4"), PartJob.run

    def grow(job, *rest):
        findings = run(job, *rest)
        with path.open("ab") as file:
            file.write(bytes(8))
        return findings

    monkeypatch.setattr(PartJob, "run", grow)

    assert "changed" in library.index(path).failures[0].cause
    assert library.info(path).words == 0


def test_subtitles_that_come_change_and_go_are_followed(library, talk, jobs):
    sidecar = talk.with_suffix(".en.srt")
    sidecar.touch()
    assert library.index(talk).indexed == ()
    for words in ("First wording.", "Second wording."):
        sidecar.write_text(f"1\n00:00:00,000 --> 00:00:06,000\n{words}\n")
        assert said(library, talk) == words
    sidecar.unlink()

    assert said(library, talk) == "The walrus. The quince."
    assert {stage for _, stage, _ in jobs} == {"speech"}


def test_later_settings_are_noted_and_apply_with_redo(library, talk, jobs):
    with Library(overrides=["speech.vocabulary=WalRus"]) as later:
        (note,) = later.index(talk).notes
        assert "speech.vocabulary=[]" in note
        assert "--redo speech" in note
        assert jobs == []

        assert later.index(talk, redo=["speech"]).notes == ()

    assert jobs == [("talk.mp4", "speech", 0)]
    assert said(library, talk) == "The WalRus. The quince."
    assert json.loads(dict(library.info(talk).settings)["speech"])["speech.vocabulary"] == ["WalRus"]


def test_the_old_index_serves_until_a_redo_is_done(library, library_folder, tmp_path, monkeypatch):
    path = write_tone_video(tmp_path / "long.mp4", WORDS)
    library.index(path)
    before, run = contents(library_folder), PartJob.run

    with Library(overrides=["speech.language=de"]) as later:
        with monkeypatch.context() as patch:
            patch.setattr(PartJob, "run", lambda job, *rest: 1 / 0 if job.span.start > 12 else run(job, *rest))
            assert later.index(path, redo=["speech", "picture"]).failures
        assert library.search("tundra", path).notes == ()
        assert contents(library_folder) == before

        assert later.index(path).indexed

    assert library.info(path).languages == ("de",)


def test_redoing_everything_gives_the_same_library(library, library_folder, talk):
    before = contents(library_folder)

    for stage in ("structure", "picture", "speech"):
        assert library.index(talk, redo=[stage]).indexed
        assert contents(library_folder) == before


@pytest.mark.parametrize(("role", "redone"), [("image_text", {"picture"}), ("text", set())])
def test_vectors_of_two_encoders_are_never_mixed(library, talk, tmp_path, jobs, role, redone):
    with Library(overrides=[f"models.{role}=another"]) as other:
        with pytest.raises(LibraryError, match="other encoders"):
            other.search("walrus")
        assert said(other, talk) == "The walrus. The quince."

        other.index(write_tone_video(tmp_path / "new.mp4", shade=1))
        hits = other.search("walrus")
        assert {hit.video.path.name for hit in hits} == {"new.mp4"}
        assert "talk.mp4: indexed with other encoders" in hits.notes[0]

        jobs.clear()
        other.index(talk)
        assert {stage for _, stage, _ in jobs} == redone
        assert {hit.video.path.name for hit in other.search("walrus")} == {"new.mp4", "talk.mp4"}


def test_captions_outlive_a_redo_and_follow_the_text_encoder(library, library_folder, talk):
    vector = library._engines.text.embed_passages(["a red van"])[0]
    library._store.add_captions(library.video(talk).id, [Passage(0, 3, "visual", "a red van", vector)])

    library.index(talk, redo=["speech", "picture"])
    assert library.info(talk).captions == 1

    with Library(overrides=["models.text=another"]) as other:
        other.index(talk)
        (caption,) = other._store.captions(other.video(talk).id)
        assert caption.vector @ other._engines.text.embed_passages(["a red van"])[0] > 0.999
