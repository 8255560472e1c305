import os
import sqlite3
import stat
from contextlib import closing

import pytest
from stored import every_byte

from vidclue.errors import LibraryError
from vidclue.store.database import Database


def test_a_library_from_a_newer_version_is_refused_untouched(library_folder):
    Database(library_folder).close()
    with closing(sqlite3.connect(library_folder / "library.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = every_byte(library_folder)

    with pytest.raises(LibraryError, match="newer vidclue"):
        Database(library_folder)
    assert every_byte(library_folder) == before


def test_a_file_that_is_no_library_is_named_and_left_alone(library_folder):
    (library_folder / "library.db").write_text("my notes " * 100)

    with pytest.raises(LibraryError, match=r"library\.db.*move it away"):
        Database(library_folder)
    assert (library_folder / "library.db").read_text() == "my notes " * 100


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(LibraryError, match="VIDCLUE_LIBRARY"):
        Database(tmp_path / "file")


def test_a_write_that_does_not_fit_is_undone_whole(library_folder):
    with closing(Database(library_folder)) as database:
        with pytest.raises(LibraryError, match="Free some space"), database.write() as db:
            db.execute("PRAGMA max_page_count = 60")
            for number in range(100):
                db.execute("INSERT INTO passages VALUES (?, 0, 1, ?, '')", (number, "x" * 20_000))

        with database.read() as db:
            assert db.execute("SELECT count(*) FROM passages").fetchone() == (0,)


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
@pytest.mark.parametrize("made_beforehand", [False, True])
def test_only_the_owner_can_read_it(tmp_path, made_beforehand):
    folder = tmp_path / "library"
    if made_beforehand:
        folder.mkdir(0o755)

    with closing(Database(folder)):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}

    assert modes == {"library": 0o700, "library.db": 0o600, "library.db-wal": 0o600, "library.db-shm": 0o600}
