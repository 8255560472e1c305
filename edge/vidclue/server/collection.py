"""The part of the library that clients may see."""

from collections.abc import Callable
from pathlib import Path

from vidclue.errors import InputError, NotFoundError
from vidclue.library import Library, files
from vidclue.library.reports import Hits
from vidclue.records import Answer, Step, Video
from vidclue.server.folders import Folders, ForbiddenError
from vidclue.server.schemas import Question, Search, Where


class Collection:
    """The videos in the named folders, and uploads. With no folder named, all that the owner has indexed.

    Nothing here indexes, so a question never leads to a file that is not in the library already.
    """

    def __init__(self, library: Library, named: tuple[Path, ...] = ()) -> None:
        self.library = library
        self.folders = Folders(tuple(map(files.canonical, named)), library.uploads)

    def videos(self) -> list[Video]:
        if not self.folders.named:
            return self.library.videos()
        found = self.library.videos(*self.folders.named, self.folders.uploads)
        return [video for video in found if self.folders.cover(video.path)]

    def video(self, video_id: int) -> Video:
        video = self.library.video(video_id)
        if not self.folders.named or self.folders.cover(video.path):
            return video
        # The same content may be at several paths, and the library names the one it saw last.
        if served := [video for video in self.videos() if video.id == video_id]:
            return served[0]
        raise NotFoundError(f"Video {video_id} is not in the served folders. Choose one from the list of videos.")

    def playable(self, video_id: int) -> Video:
        """The video, by a file that may be read and is still what was indexed."""
        video = self.library.playable(self.video(video_id))
        if self.folders.named and not self.folders.hold(video.path):
            raise ForbiddenError(video.path)
        return video

    def ask(self, asked: Question, on_step: Callable[[Step], None] | None = None) -> Answer:
        return self.library.ask(
            asked.question,
            *self._within(asked),
            options=asked.options,
            budget=asked.budget,
            route=None if asked.route == "auto" else asked.route,
            start=asked.start,
            end=asked.end,
            on_step=on_step,
            index_new=False,
        )

    def search(self, asked: Search) -> Hits:
        return self.library.search(
            asked.query,
            *self._within(asked),
            image=asked.image,
            sources=asked.sources,
            limit=asked.limit,
            start=asked.start,
            end=asked.end,
            index_new=False,
        )

    def _within(self, where: Where) -> list[Video]:
        """The videos to look in. The library takes none to mean all."""
        if where.video_id is None and where.folder is None and not self.folders.named:
            return []
        videos = self.videos() if where.video_id is None else [self.video(where.video_id)]
        if where.folder is not None:
            videos = [video for video in videos if video.path.is_relative_to(where.folder)]
            if not videos:
                raise NotFoundError(f"{where.folder}: no video here. Give the folder as the list of videos has it.")
        if not videos:
            raise InputError("No video in the served folders is indexed yet. Add one, and wait for its job.")
        return videos
