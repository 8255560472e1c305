"""Files that clients send, which the library keeps copies of."""

import asyncio
import secrets
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import BinaryIO

from vidclue.errors import InputError, LibraryError, MediaError, VidclueError
from vidclue.library import Library
from vidclue.media.recording import probe
from vidclue.server.lanes import Places

AT_ONCE = 4
KEPT_FREE = 10**9
"""Bytes of the disk that uploads leave for the index."""
LONGEST_STALL = 60
LONGEST_NAME = 255
_ARRIVING = ".arriving-"


class TooLargeError(VidclueError):
    """An upload above the limit, or one that the disk has no room for."""


class Uploads:
    """Each upload gets a folder of its own, so it keeps its name and replaces nothing."""

    def __init__(self, library: Library, largest: int) -> None:
        self._library = library
        self._largest = largest
        self._places = Places("uploads", AT_ONCE)
        self._folder = library.uploads
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for unfinished in self._folder.glob(f"{_ARRIVING}*"):
            shutil.rmtree(unfinished, ignore_errors=True)

    async def receive(self, name: str, stated_size: int, chunks: AsyncIterator[bytes]) -> Path:
        """Where the file now is. Nothing stays of one that breaks off or is not a recording."""
        _check_name(name)
        self._check_size(name, stated_size, to_come=stated_size)
        kept = self._folder / secrets.token_hex(4)
        arriving = kept.with_name(_ARRIVING + kept.name)
        with self._places.take():
            try:
                arriving.mkdir()
                with (arriving / name).open("xb") as file:
                    while (chunk := await asyncio.wait_for(anext(chunks, None), LONGEST_STALL)) is not None:
                        await asyncio.to_thread(self._append, name, file, chunk)
                await asyncio.to_thread(probe, arriving / name)
                return arriving.rename(kept) / name
            except MediaError as error:
                raise MediaError(Path(name), error.cause) from error
            except TimeoutError:
                raise InputError(f"{name}: nothing arrived for {LONGEST_STALL} seconds. Send it again.") from None
            except OSError as error:
                raise LibraryError(f"{name}: not saved ({error.strerror}). Check the name and the disk.") from error
            finally:
                shutil.rmtree(arriving, ignore_errors=True)

    def discard_if_unused(self, path: Path) -> None:
        """Delete an upload that never reached the library, where `forget` could not find it."""
        if path.parent.parent == self._folder and path.is_file() and not self._library.videos(path):
            shutil.rmtree(path.parent, ignore_errors=True)

    def _append(self, name: str, file: BinaryIO, chunk: bytes) -> None:
        self._check_size(name, file.tell() + len(chunk), to_come=len(chunk))
        file.write(chunk)

    def _check_size(self, name: str, size: int, to_come: int) -> None:
        if size > self._largest:
            limit = f"{self._largest / 1e9:g} GB"
            raise TooLargeError(f"{name}: above the limit of {limit}. Serve its folder, or raise --max-upload.")
        if shutil.disk_usage(self._folder).free - to_come < KEPT_FREE:
            raise TooLargeError(f"{name}: the library's disk has no room for it. Serve its folder, or make room.")


def _check_name(name: str) -> None:
    is_plain = name not in ("", "..") and Path(name).name == name and min(name) >= " "
    if not is_plain or len(name.encode()) > LONGEST_NAME:
        raise InputError(f"{name!r} cannot be a file's name. Give one of up to {LONGEST_NAME} bytes, without a folder.")
