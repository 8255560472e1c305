"""Recordings on disk: finding them, and telling whether one is still what it was."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vidclue.errors import InputError, MediaError
from vidclue.media import sidecars
from vidclue.store.shelf import Copy

SUFFIXES = frozenset(
    """.mp4 .m4v .mov .qt .3gp .3g2 .f4v .mkv .webm .avi .divx .wmv .asf .flv .ts .mts .m2ts .m2t .mpg .mpeg .m2v .vob
    .mod .tod .mxf .ogv .nut .dv .rm .rmvb .wtv .ivf .y4m .dav .264 .h264 .265 .h265 .hevc
    .mp3 .mp2 .m4a .m4b .mka .aac .flac .wav .w64 .aif .aiff .caf .au .amr .ac3 .eac3 .dts .ape .wv .wma .dss
    .ogg .oga .opus .weba""".split()  # noqa: SIM905
)
_SYSTEM_FOLDERS = {"$RECYCLE.BIN", "System Volume Information", "lost+found", "@eaDir", "#recycle", "__MACOSX"}


@dataclass(frozen=True, slots=True)
class File:
    """A recording's file as it is now, with the subtitle files beside it."""

    path: Path
    stamp: str
    sidecars: tuple[Path, ...]
    sidecar_stamp: str

    def is_as(self, copy: Copy) -> bool:
        return (self.stamp, self.sidecar_stamp) == (copy.stamp, copy.sidecar_stamp)


def canonical(path: str | os.PathLike[str]) -> Path:
    """One name for each place. A link to a file keeps its own name, which is where its subtitles and its date are."""
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not a path. Name a file or a folder.")
    given = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for a name such as "~draft.mp4")
    if is_folder(given):
        return Path(os.path.realpath(given))
    return Path(os.path.realpath(given.parent)) / given.name


def find(paths: Iterable[Path]) -> Iterator[list[File | MediaError]]:
    """For each canonical path, the file there, or every recording under that folder, in the order of their names."""

    @cache
    def subtitles_in(folder: Path) -> dict[str, list[str]]:
        try:
            return _subtitles_by_stem(entry.name for entry in os.scandir(folder))
        except OSError:
            return {}

    for path in paths:
        if is_folder(path):
            empty = MediaError(path, "there is no video or audio file in this folder. Name a file, or another folder.")
            yield list(_walk(path, set())) or [empty]
        else:
            yield [_file(path, subtitles_in(path.parent))]


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path's own raises where access is denied)


def stamp(path: Path) -> str:
    """`ctime` gives away an edit whose `mtime` was put back."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def was_written(path: Path, since: str) -> bool:
    """Whether the file is gone or has been written to since that stamp. A new owner or mode does not count."""
    try:
        return stamp(path).split()[:2] != since.split()[:2]
    except OSError:
        return True


def content_key(path: Path) -> str:
    """Of every byte: an edit may leave a file's size and both its ends as they were."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from error


def subtitles_key(file: File) -> str:
    """The same wherever the subtitles move with their video, and empty when there are none."""
    keys = []
    for sidecar in file.sidecars:
        # The speech stage reports a subtitle file that cannot be read.
        with suppress(MediaError):
            keys.append(content_key(sidecar)[:16] if sidecar.is_file() else "")
    return " ".join(sorted(keys))


def mount_of(path: Path) -> Path:
    return next(folder for folder in path.parents if os.path.ismount(folder) or folder == folder.parent)


def was_deleted(copy: Copy) -> bool:
    """Whether the file is surely gone: its folder is there without it, on the drive that it was on."""
    try:
        copy.path.lstat()
    except FileNotFoundError:
        return copy.path.parent.is_dir() and mount_of(copy.path) == copy.mount
    except OSError:
        return False
    return False


def _walk(folder: Path, visited: set[Path]) -> Iterator[File | MediaError]:
    if folder in visited:
        return
    visited.add(folder)
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if not entry.name.startswith(".")), key=lambda e: e.name)
    except OSError as error:
        yield _unreadable(folder, error)
        return
    subtitles = _subtitles_by_stem(entry.name for entry in entries)
    for entry in entries:
        path = folder / entry.name
        if is_folder(path) if entry.is_symlink() else entry.is_dir():
            if entry.name not in _SYSTEM_FOLDERS:
                yield from _walk(canonical(path), visited)
        elif path.suffix.lower() in SUFFIXES:
            yield _file(path, subtitles)


def _subtitles_by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    """The subtitle files that each stem might own, so that a large folder is not searched again for every video."""
    by_stem: dict[str, list[str]] = {}
    for name in (name for name in names if name.lower().endswith(sidecars.SUFFIXES)):
        pieces = name.casefold().split(".")
        for count in range(1, len(pieces)):
            by_stem.setdefault(".".join(pieces[:count]), []).append(name)
    return by_stem


def _file(path: Path, subtitles_by_stem: dict[str, list[str]]) -> File | MediaError:
    stamps = {}
    for sidecar in sidecars.sidecars(path, subtitles_by_stem.get(path.stem.casefold(), ())):
        with suppress(OSError):
            # The shell makes an empty one for `vidclue transcript talk.mp4 > talk.srt`, and that is no change.
            if sidecar.stat().st_size:
                stamps[sidecar] = stamp(sidecar)
    try:
        return File(path, stamp(path), tuple(stamps), ",".join(stamps.values()))
    except OSError as error:
        return _unreadable(path, error)


def _unreadable(path: Path, error: OSError) -> MediaError:
    if isinstance(error, FileNotFoundError):
        return MediaError(path, "no such file or folder. Check the path.")
    return MediaError(path, f"{str(error.strerror).lower()}. Check the path, and that you may read it.")
