"""What the routes work with, for as long as the server runs."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from vidclue.library import Library, files
from vidclue.server.collection import Collection
from vidclue.server.guard import Credentials
from vidclue.server.indexer import Indexer
from vidclue.server.jobs import Jobs
from vidclue.server.lanes import Lane
from vidclue.server.uploads import Uploads


@dataclass(frozen=True, slots=True)
class Settings:
    token: str
    folders: tuple[Path, ...] = ()
    host_names: tuple[str, ...] = ()
    largest_upload: int = 20 * 10**9


class Services:
    def __init__(self, library: Library, settings: Settings) -> None:
        self.credentials = Credentials(settings.token)
        self.library = library
        self.collection = Collection(self.library, settings.folders)
        self.uploads = Uploads(self.library, settings.largest_upload)
        folders = self.collection.folders
        start_indexer = partial(Indexer, library.folder, library.profile, folders)
        self.jobs = Jobs(self.library.folder / "jobs", folders, start_indexer, self.uploads.discard_if_unused)
        # The language models take one caller at a time.
        self.questions = Lane("questions", threads=1, waiting=8)
        # Enough threads to win the processor from a question, and a short queue: a search that is let in is quick.
        self.searches = Lane("searches", threads=4, waiting=1)
        self.clips = Lane("clips", threads=2, waiting=8)
        self.reads = Lane("requests", threads=4, waiting=256)

    def start(self) -> None:
        named = self.collection.folders.named
        for folder, found in zip(named, files.find(named), strict=True):
            if any(isinstance(file, files.File) for file in found):
                self.jobs.submit(folder)
        self.jobs.start()

    def close(self) -> None:
        self.jobs.close()
        for lane in (self.questions, self.searches, self.clips, self.reads):
            lane.close()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Served = Annotated[Services, Depends(_services)]
