"""Which of the library's videos some paths or ids stand for, and whether their files still hold them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from vidclue.errors import InputError, MediaError, NotFoundError
from vidclue.library import files
from vidclue.library.reports import Listed, State
from vidclue.records import Video
from vidclue.store.shelf import Copy, Entry, Shelf

Target: TypeAlias = str | os.PathLike[str] | Video | int
"""A file or a folder; or a video of the library, or its id."""


@dataclass(frozen=True, slots=True)
class Chosen(Listed):
    """An entry, by the one of its files that stands for it."""

    entry: Entry


class Selection:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._changed: set[tuple[Path, str]] = set()

    def everything(self) -> list[Chosen]:
        return [self._choose(entry, entry.copies) for entry in self._shelf.entries()]

    def of(self, target: Target) -> list[Chosen]:
        """Empty for a path with nothing indexed at it or under it."""
        if isinstance(target, Video | int):
            video_id = target.id if isinstance(target, Video) else target
            entry = self._shelf.entry(video_id)
            if entry is None:
                raise NotFoundError(f"The library has no video {video_id}. `vidclue list` shows what it has.")
            # A caller that was given one copy of a video is not handed another.
            named = [copy for copy in entry.copies if isinstance(target, Video) and copy.path == target.path]
            return [self._choose(entry, named or entry.copies)]
        path = files.canonical(target)
        if held := self._shelf.at([path]).get(path):
            return [self._choose(held[0], [held[1]])]
        # Links lead out of a folder, so what is found through it belongs to it too.
        linked = {file.path for file in next(files.find([path]))}
        inside = os.path.join(path, "")  # noqa: PTH118
        chosen = []
        for entry in self._shelf.entries():
            if copies := [copy for copy in entry.copies if copy.path in linked or str(copy.path).startswith(inside)]:
                chosen.append(self._choose(entry, copies))
        return chosen

    def of_all(self, targets: Iterable[Target]) -> list[Chosen]:
        """Each video once. Every target has to stand for one at least."""
        chosen: dict[int, Chosen] = {}
        for target in targets:
            if not (found := self.of(target)):
                raise NotFoundError(f"{target}: not in the library. `vidclue list` shows what is.")
            chosen.update((one.video.id, one) for one in found)
        return list(chosen.values())

    def recognise(self, target: Target) -> Target:
        """The id of the video in a file that has moved since it was indexed. Any other target stays as it is."""
        if isinstance(target, Video | int) or not os.path.isfile(path := files.canonical(target)) or self.of(path):  # noqa: PTH113
            return target
        key = files.content_key(path)
        return next((entry.video.id for entry in self._shelf.entries() if entry.content_key == key), target)

    def one(self, target: Target) -> Chosen:
        chosen = self.of_all([target])
        if len(chosen) > 1:
            raise InputError(f"{target}: this folder has {len(chosen)} videos. Name one of them.")
        return chosen[0]

    def playable(self, target: Target) -> Video:
        """The video, by a file that still holds it."""
        chosen = self.one(target)
        if chosen.state == "missing":
            raise MediaError(chosen.video.path, "the file is gone. Put it back, or index it where it is now.")
        if chosen.state == "changed":
            raise MediaError(chosen.video.path, "it has changed since indexing. Run `vidclue index` on it.")
        return chosen.video

    def _choose(self, entry: Entry, copies: Sequence[Copy]) -> Chosen:
        states = []
        for copy in copies:
            states.append(self._state(entry, copy))
            if states[-1] == "present":
                return Chosen(entry.at(copy.path), "present", entry)
        state: State = "missing" if "missing" in states else "changed"
        return Chosen(entry.at(copies[states.index(state)].path), state, entry)

    def _state(self, entry: Entry, copy: Copy) -> State:
        try:
            stamp = files.stamp(copy.path)
            if stamp == copy.stamp:
                return "present"
            # A backup or a sync tool touches files without changing them, so only the content can say.
            same_size = stamp.split()[0] == copy.stamp.split()[0]
            if (
                same_size
                and (copy.path, stamp) not in self._changed
                and files.content_key(copy.path) == entry.content_key
            ):
                self._shelf.restamp(replace(copy, stamp=stamp))
                return "present"
        except (OSError, MediaError):
            return "missing"
        self._changed.add((copy.path, stamp))
        return "changed"
