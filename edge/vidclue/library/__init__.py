"""The library of indexed videos. The command line, the server and agents all go through `Library`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Event, RLock
from typing import TYPE_CHECKING, BinaryIO, Self

from vidclue.errors import CancelledError, InputError
from vidclue.indexing.stages import STAGES, Redo
from vidclue.library import files, forgetting, questions, times
from vidclue.library.priority import Priority
from vidclue.library.reports import (
    Forgotten,
    Hits,
    IndexReport,
    Listed,
    OnProgress,
    Progress,
    Transcript,
    VideoInfo,
    gap_notes,
)
from vidclue.library.selection import Selection, Target
from vidclue.library.times import Period, Time
from vidclue.records import SOURCES, Answer, Chapter, Image, Route, Source, Span, Step, Video
from vidclue.store.database import Database, default_folder
from vidclue.store.shelf import Shelf

if TYPE_CHECKING:
    from vidclue.answering.detective import Detective
    from vidclue.engines import Engines
    from vidclue.indexing.cluster_address import Cluster
    from vidclue.library.indexer import Indexer
    from vidclue.profile import Profile
    from vidclue.store.contents import Store

AnyPath = str | os.PathLike[str]


class Library:
    """Any thread may call it. Models load when they are first needed, and indexing gives way to questions.

    Where a method takes `paths`, each is a file or a folder, indexed first if it is new, or else a `Video` or its id.
    No paths means the whole library. `start` and `end` are times on the player's clock or on the calendar.
    """

    def __init__(
        self, folder: AnyPath | None = None, profile: Profile | AnyPath | None = None, overrides: Sequence[str] = ()
    ) -> None:
        self.folder = files.canonical(folder or default_folder())
        self.uploads = self.folder / "uploads"
        """Where the library keeps its own copies of files. `forget` deletes those."""
        self._profile, self._overrides = profile or "default", overrides
        self._database = Database(self.folder)
        self._shelf = Shelf(self._database)
        self._selection = Selection(self._shelf)
        self._priority = Priority()
        self._generating = RLock()  # The language models take one caller at a time.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._generating:
            if "_engines" in vars(self):
                self._engines.close()
        self._database.close()

    @cached_property
    def profile(self) -> Profile:
        from vidclue.profile import Profile, load_profile

        given = self._profile
        if isinstance(given, Profile) and self._overrides:
            raise InputError("Overrides apply to a profile's name or file. Pass them to `load_profile` instead.")
        return given if isinstance(given, Profile) else load_profile(os.fspath(given), self._overrides)

    def index(
        self,
        *paths: AnyPath,
        redo: Collection[Redo] = (),
        captions: bool = False,
        recorded_at: Time | None = None,
        workers: int | Cluster | None = None,
        progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> IndexReport:
        """Index files and folders. A bad file fails alone, in the report. What was finished survives any stop."""
        if unknown := set(redo) - set(STAGES):
            raise InputError(f"There is no stage {min(unknown)!r}. Choose from {', '.join(STAGES)}.")
        indexer = replace(self._indexer(progress, cancel), workers=workers)
        moment = None if recorded_at is None else times.calendar_time(recorded_at)
        report = indexer.index([files.canonical(path) for path in paths], redo, moment)
        if captions:
            indexer.caption(report, self._detective, self._generating)
        return report

    def watch(
        self, *folders: AnyPath, settle: float = 5.0, progress: OnProgress | None = None, stop: Event | None = None
    ) -> Iterator[IndexReport]:
        """Index files as they arrive, once they have not changed for `settle` seconds. It runs until `stop` is set."""
        from vidclue.library.watching import watch

        return watch(self._indexer(progress, stop), [files.canonical(f) for f in folders], settle, stop or Event())

    def videos(self, *paths: Target) -> list[Video]:
        """What the library holds, at or under these paths. Nothing is indexed."""
        return [one.video for one in self.listing(*paths)]

    def listing(self, *paths: Target) -> list[Listed]:
        """As `videos`, with whether each one's file is present, missing or changed."""
        found = [one for path in paths for one in self._selection.of(path)] if paths else self._selection.everything()
        return list({one.video.id: one for one in found}.values())

    def video(self, target: Target) -> Video:
        return self._selection.one(target).video

    def playable(self, target: Target) -> Video:
        """As `video`, but an error unless its file still holds it."""
        return self._selection.playable(target)

    def info(self, target: Target) -> VideoInfo:
        from vidclue.library.info import describe

        return describe(self._database, self._store, self._selection.one(target))

    def ask(
        self,
        question: str,
        *paths: Target,
        options: Sequence[str] = (),
        budget: float | None = None,
        route: Route | None = None,
        history: Sequence[Answer] = (),
        start: Time | None = None,
        end: Time | None = None,
        on_step: Callable[[Step], None] | None = None,
        progress: OnProgress | None = None,
        index_new: bool = True,
    ) -> Answer:
        """The answer, whose `text` is None when the videos do not say, and the moments that show it."""
        questions.check(question, options)
        period = self._period(paths, start, end, progress, index_new)
        if not period.windows:
            return Answer(question, None, route or "retrieve", 0.0, notes=period.notes)
        with self._priority.question(), self._generating:
            answer = self._detective.ask(
                question, period.windows, options=options, budget=budget, route=route, history=history, on_step=on_step
            )
        cited, closest = questions.located(answer.citations), questions.located(answer.closest)
        return replace(answer, citations=cited, closest=closest, notes=period.notes + answer.notes)

    def search(
        self,
        query: str,
        *paths: Target,
        image: AnyPath | bytes | None = None,
        sources: Sequence[Source] = SOURCES,
        limit: int = 10,
        start: Time | None = None,
        end: Time | None = None,
        progress: OnProgress | None = None,
        index_new: bool = True,
    ) -> Hits:
        """The moments that match words, an image (a file or its bytes) or both, best first."""
        questions.check_search(sources, limit)
        picture = None
        if image is not None:
            from vidclue.media.frames import read_image

            picture = read_image(image if isinstance(image, bytes) else Path(image))
        if query.strip() or picture is None:
            questions.check(query)
        period = self._period(paths, start, end, progress, index_new)
        if not period.windows:
            return Hits((), period.notes)
        with self._priority.question():
            hits = self._detective.search(query, period.windows, image=picture, sources=sources, limit=limit)
        return Hits(questions.located(hits), period.notes + questions.unfinished(period.windows))

    def summarize(self, target: Target, *, progress: OnProgress | None = None) -> list[Chapter]:
        video = self._one(target, progress)
        with self._priority.question(), self._generating:
            return self._detective.summarize(video)

    def transcript(
        self, target: Target, *, start: Time | None = None, end: Time | None = None, progress: OnProgress | None = None
    ) -> Transcript:
        video = self._one(target, progress, vectors=False)
        period, found = times.period([video], start, end), self._store.findings(video.id, ["speech"])
        gaps = gap_notes(video.path, period.within(found.gaps))
        return Transcript(period.within(found.utterances), (*period.notes, *found.notes, *gaps))

    def activity(
        self,
        *paths: Target,
        start: Time | None = None,
        end: Time | None = None,
        progress: OnProgress | None = None,
        index_new: bool = True,
    ) -> Hits:
        """Everything that moved in fixed views, in the order that it happened."""
        from vidclue.library.activity import activity

        period = self._period(paths, start, end, progress, index_new, vectors=False)
        return Hits(
            questions.located(activity(self._store, period.windows)),
            period.notes + questions.unfinished(period.windows),
        )

    def thumbnail(self, target: Target, time: float) -> bytes | None:
        """A small JPEG, kept in the library. None for a recording without a picture."""
        return self._store.thumbnail(self.video(target).id, time)

    def frame(self, target: Target, time: float, longest_side: int = 1280) -> Image:
        """The picture at that time, read from the file."""
        from vidclue.media.frames import frame_at

        return frame_at(self.playable(target).path, time, longest_side)

    def clip(self, target: Target, span: Span, output: BinaryIO) -> None:
        """Write that range of a video as MP4."""
        from vidclue.media.clips import cut_clip

        cut_clip(self.playable(target).path, span, output)

    def forget(
        self, *paths: Target, missing: bool = False, older_than: forgetting.Age | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Remove every trace of the videos that meet all the conditions given. The user's files are not touched."""
        return forgetting.forget(
            self._shelf, self._selection, self.uploads, paths, missing=missing, older_than=older_than, dry_run=dry_run
        )

    def problems(self) -> list[str]:
        """What is wrong with the library's file: nothing, when it is sound."""
        return self._database.problems()

    def warm(self) -> None:
        """Load the models that questions need, so that the first is as quick as the rest."""
        with self._generating:
            self._detective.warm()

    @cached_property
    def _store(self) -> Store:
        from vidclue.store.contents import Store

        return Store(self._database)

    @cached_property
    def _engines(self) -> Engines:
        from vidclue.engines import Engines

        return Engines(self.profile)

    @cached_property
    def _detective(self) -> Detective:
        from vidclue.answering.detective import Detective

        return Detective(self._store, self._engines, self.profile)

    def _indexer(self, progress: OnProgress | None, cancel: Event | None = None) -> Indexer:
        from vidclue.library.indexer import Indexer

        def tell(news: Progress) -> None:
            if cancel and cancel.is_set():
                raise CancelledError("Indexing was cancelled. What was finished is kept.")
            if progress:
                progress(news)

        return Indexer(self._database, self._shelf, self.profile, self._priority, tell)

    def _period(
        self,
        paths: Sequence[Target],
        start: Time | None,
        end: Time | None,
        progress: OnProgress | None,
        index_new: bool = True,
        vectors: bool = True,
    ) -> Period:
        from vidclue.library.scoping import askable

        times.check(start, end)
        indexer = self._indexer(progress)
        videos, notes = askable(indexer, self._selection, self._engines, paths, index_new=index_new, vectors=vectors)
        period = times.period(videos, start, end)
        return Period(period.windows, (*period.notes, *notes))

    def _one(self, target: Target, progress: OnProgress | None, vectors: bool = True) -> Video:
        from vidclue.library.scoping import whole

        return whole(self._indexer(progress), self._selection, self._engines, target, vectors=vectors)
