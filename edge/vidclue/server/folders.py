"""The folders that a server may read."""

import os
from dataclasses import dataclass
from pathlib import Path

from vidclue.errors import MediaError, VidclueError
from vidclue.library import files


class ForbiddenError(VidclueError):
    """A path outside the folders that the owner named."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(f"{path}: not inside a folder that is served. Name its folder when you start the server.")


@dataclass(frozen=True, slots=True)
class Folders:
    named: tuple[Path, ...]
    uploads: Path

    def cover(self, path: Path) -> bool:
        """By its name alone."""
        return any(path.is_relative_to(folder) for folder in (*self.named, self.uploads))

    def hold(self, path: Path) -> bool:
        """By its name, and also by where its links lead."""
        return self.cover(path) and self.cover(Path(os.path.realpath(path)))

    def admit(self, given: str) -> Path:
        """A client's path. The refusal is the same whether or not it exists."""
        # On Windows, merely resolving \\host\share connects to that host.
        if given.replace("/", "\\").startswith("\\\\") and not self.cover(Path(given)):
            raise ForbiddenError(given)
        path = files.canonical(given)
        if not self.hold(path):
            raise ForbiddenError(given)
        return path

    def confine(self, path: Path) -> tuple[list[Path], list[str]]:
        """What to index for a file or folder, and a note if links in it, to recordings or subtitles, lead outside."""
        (found,) = files.find([path])
        inside = [
            file.path
            for file in found
            if self.hold(file.path) and (isinstance(file, MediaError) or all(map(self.hold, file.sidecars)))
        ]
        if len(inside) == len(found):
            return [path], []
        cause = "links lead out of the served folders. Name the folders that they lead to when you start the server."
        return inside, [f"{path}: {len(found) - len(inside)} left out, because {cause}"]
