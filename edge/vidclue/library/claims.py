"""One indexer at a time for each video. The system frees the claim of a process that dies."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from vidclue.errors import LibraryError


def claim(library_folder: Path, video_id: int) -> BaseFileLock | None:
    """The lock to release when done, or None while another thread or process has it."""
    folder = library_folder / "locks"
    lock = FileLock(folder / str(video_id), mode=0o600, blocking=False, thread_local=False)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        lock.acquire()
    except Timeout:
        return None
    except OSError as error:
        raise LibraryError(f"{folder}: {error.strerror}. Check the free space and the permissions there.") from error
    return lock
