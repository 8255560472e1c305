import shutil
from datetime import datetime, timedelta
from unittest.mock import Mock

import pytest
from stored import contents, every_byte
from tone_video import WORDS, write_tone_video

from vidclue import Library
from vidclue.errors import InputError, NotFoundError
from vidclue.library import files
from vidclue.store.database import Database


def names(forgotten):
    return sorted(video.path.name for video in forgotten.videos)


@pytest.fixture
def secret(library, tmp_path):
    """Indexed between other videos, and then again, so that its rows share pages and have moved."""
    path = tmp_path / "whistleblower.mp4"
    for number in range(6):
        library.index(write_tone_video(tmp_path / f"{number}.mp4", WORDS[:2], shade=number))
        if number == 2:
            library.index(write_tone_video(path, ["zeppelin", "kumquat", "ocelot"]))
    library.index(path, redo=["speech", "picture"])
    return path


def traces(library, path):
    words = [b"whistleblower", b"eppelin", b"umquat", b"celot"]
    return [*words, files.content_key(path).encode(), library.thumbnail(path, 4)[-200:]]


def test_no_trace_is_left_while_another_process_has_the_library_open(library, library_folder, secret):
    sought, others = traces(library, secret), contents(library_folder)
    assert all(trace in every_byte(library_folder) for trace in sought)

    with Library() as server:
        assert server.search("zeppelin")
        library.forget(secret)

        assert [trace for trace in sought if trace in every_byte(library_folder)] == []
        assert not server.search("zeppelin")
    del others[secret.name]
    assert contents(library_folder) == others
    assert secret.exists()


def test_an_interrupted_forget_is_finished_by_the_next(library, library_folder, secret, monkeypatch):
    sought = traces(library, secret)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Database, "rewrite", Mock(side_effect=KeyboardInterrupt))
        library.forget(secret)

    with pytest.raises(NotFoundError):
        library.forget(secret)

    assert [trace for trace in sought if trace in every_byte(library_folder)] == []


def test_a_replaced_video_leaves_no_trace_once_its_path_is_forgotten(library, library_folder, secret):
    sought = traces(library, secret)
    library.index(write_tone_video(secret, ["fjord"]))

    library.forget(secret)

    assert [trace for trace in sought if trace in every_byte(library_folder)] == []


def test_an_id_is_never_used_again(library, tmp_path):
    (first,) = library.index(write_tone_video(tmp_path / "a.mp4")).indexed
    library.forget(first)

    assert library.index(first.path).indexed[0].id != first.id


def test_missing_means_deleted_and_not_unplugged(library, tmp_path, monkeypatch):
    paths = [tmp_path / name for name in ("here/kept.mp4", "here/deleted.mp4", "usb/away.mp4", "mount/under.mp4")]
    library.index(*(write_tone_video(path, shade=shade) for shade, path in enumerate(paths[:3])))
    with monkeypatch.context() as mounted:
        mounted.setattr("os.path.ismount", lambda folder: folder == tmp_path / "mount")
        library.index(write_tone_video(paths[3], shade=3))
    paths[1].unlink(), shutil.rmtree(tmp_path / "usb"), paths[3].unlink()

    assert names(library.forget(missing=True, dry_run=True)) == ["deleted.mp4"]
    assert len(library.videos()) == 4
    forgotten = library.forget(missing=True)

    assert names(forgotten) == ["deleted.mp4"]
    assert "and 1 more: kept" in forgotten.notes[0]
    assert names(library.forget(tmp_path / "usb")) == ["away.mp4"]


def test_older_than_goes_by_recording_time_within_the_paths_given(library, tmp_path):
    for shade, (name, days) in enumerate([("gate/old", 40), ("gate/new", 2), ("yard/old", 40)]):
        path = write_tone_video(tmp_path / f"{name}.mp4", shade=shade)
        library.index(path, recorded_at=datetime.now() - timedelta(days=days))
    library.index(write_tone_video(tmp_path / "gate/undated.mp4", shade=9))

    assert names(library.forget(older_than="1d", dry_run=True)) == ["new.mp4", "old.mp4", "old.mp4"]
    assert [video.path for video in library.forget(tmp_path / "gate", older_than="30d").videos] == [
        tmp_path / "gate/old.mp4"
    ]


@pytest.mark.parametrize("conditions", [{}, *({"older_than": age} for age in ("30", "6m", "soon", "-1d", "", "1000"))])
def test_a_slip_forgets_nothing(library, tmp_path, conditions):
    library.index(write_tone_video(tmp_path / "a.mp4"), recorded_at="2001-01-01")

    with pytest.raises(InputError):
        library.forget(**conditions)
    assert library.videos()


def test_an_upload_goes_with_its_index(library):
    upload = write_tone_video(library.uploads / "1" / "dropped.mp4")
    library.index(upload)

    library.forget(upload)

    assert list(library.uploads.iterdir()) == []


def test_a_file_is_forgotten_by_the_name_that_it_has_now(library, tmp_path):
    library.index(path := write_tone_video(tmp_path / "a.mp4"))

    library.forget(path.rename(tmp_path / "b.mp4"))

    assert library.videos() == []
