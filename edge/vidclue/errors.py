"""The errors that reach users. Each is one line that names the file, the cause and what to do next."""

from pathlib import Path


class VidclueError(Exception):
    """Something that the user can put right. Interfaces show its message, without a traceback."""


class InputError(VidclueError):
    """A question, option, time or path that cannot be used as given."""


class NotFoundError(InputError):
    """A video that the library does not hold."""


class MediaError(VidclueError):
    """A file that cannot be read as a recording or as its subtitles."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class ProfileError(VidclueError):
    """A profile or a setting that is unknown or invalid."""


class ModelError(VidclueError):
    """A model that is missing, damaged or unsupported, or a backend or device that cannot run it."""


class LibraryError(VidclueError):
    """A library that cannot be opened or written."""


class CancelledError(VidclueError):
    """Work that its caller stopped. What was finished is kept."""
