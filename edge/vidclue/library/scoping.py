"""What a question is about: the videos that can answer it, once new files have been indexed."""

from collections.abc import Sequence
from threading import Lock

from vidclue.engines import Engines
from vidclue.errors import InputError, LibraryError, MediaError
from vidclue.library import files
from vidclue.library.indexer import Indexer
from vidclue.library.intake import is_comparable, is_current, take_in
from vidclue.library.reports import several
from vidclue.library.selection import Chosen, Selection, Target
from vidclue.records import Video
from vidclue.store.runs import Runs

PREVIEW_GROWTH = 1.4
"""While a video is being indexed, its parts are joined again only once there are this many times as many."""

_EMPTY = "The library is empty. Name a video or a folder, or run `vidclue index PATH` first."
_previewing = Lock()


def whole(indexer: Indexer, selection: Selection, engines: Engines, target: Target, *, vectors: bool) -> Video:
    """One video. Given by its path, it is indexed to the end, even if that means waiting for another indexer."""
    if not isinstance(target, Video | int) and files.is_folder(files.canonical(target)):
        raise InputError(f"{target}: this is a folder. Name one recording in it.")
    videos, _ = askable(indexer, selection, engines, [target], index_new=True, vectors=vectors, patient=True)
    return videos[0]


def askable(
    indexer: Indexer,
    selection: Selection,
    engines: Engines,
    targets: Sequence[Target],
    *,
    index_new: bool,
    vectors: bool,
    patient: bool = False,
) -> tuple[list[Video], list[str]]:
    """The videos, and notes on those left out. It is an error if none is left.

    Those indexed with other encoders are of use only to a caller that needs no `vectors`.
    """
    failures, notes = _index_new(indexer, selection, targets, vectors, patient) if index_new else ([], [])
    chosen = _choose(selection, targets, failures)
    if _preview(indexer, engines, chosen):
        chosen = _choose(selection, targets, failures)
    failed = {failure.path for failure in failures}
    changed = [one.video for one in chosen if one.state == "changed"]
    chosen = [one for one in chosen if one.state != "changed"]
    foreign = [one.video for one in chosen if vectors and not is_comparable(one.entry, indexer.profile)]
    videos = [one.video for one in chosen if not vectors or is_comparable(one.entry, indexer.profile)]
    left_out = [str(failure) for failure in failures]
    if changed := [video for video in changed if video.path not in failed]:
        left_out.append(f"{several(changed)}: changed since indexing, so left out. Run `vidclue index` on it.")
    if foreign:
        left_out.append(
            f"{several(foreign)}: indexed with other encoders than this profile's, so left out. "
            "Use the profile that it was indexed with, or run `vidclue index` on it with this one."
        )
    if failures and all(video.path in failed for video in videos):
        raise failures[0]
    if not videos:
        raise LibraryError(left_out[0]) if left_out else InputError(_EMPTY)
    return videos, notes + left_out


def _index_new(
    indexer: Indexer, selection: Selection, targets: Sequence[Target], vectors: bool, patient: bool
) -> tuple[list[MediaError], list[str]]:
    found = []
    paths = [files.canonical(target) for target in targets if not isinstance(target, Video | int)]
    for path, here in zip(paths, files.find(paths), strict=True):
        # A file that is gone, or a folder whose files are, still answers from the library.
        unreachable = isinstance(here[0], MediaError) and here[0].path == path
        if not (unreachable and selection.of(path)):
            found += here
    if not found:
        return [], []
    intake = take_in(indexer.shelf, found, indexer.tell)
    due = {
        e.video.id: e.at(path)
        for path, e in intake.videos.items()
        if not (is_current(e, indexer.profile) if vectors else e.video.complete)
    }
    # Another indexer is waited for only if there would be nothing at all to answer from.
    runs = (run for entry in intake.videos.values() for run in Runs(indexer.database).of(entry.video.id))
    report = indexer.run(list(due.values()), patient=patient or not any(run.parts or run.serving for run in runs))
    return [*intake.failures, *report.failures], list(report.notes)


def _choose(selection: Selection, targets: Sequence[Target], failures: Sequence[MediaError]) -> list[Chosen]:
    if not targets:
        return selection.everything()
    if not failures:
        return selection.of_all(targets)
    return list({one.video.id: one for target in targets for one in selection.of(target)}.values())


def _preview(indexer: Indexer, engines: Engines, chosen: Sequence[Chosen]) -> bool:
    """Whether any unfinished video gained something. Other questions do not wait for it."""
    unfinished = [one.entry for one in chosen if not one.video.complete]
    if not unfinished or not _previewing.acquire(blocking=False):
        return False
    try:
        from vidclue.library.claims import claim
        from vidclue.library.editions import preview

        begun = Runs(indexer.database).unfinished()
        gained = False
        for entry in (entry for entry in unfinished if entry.video.id in begun):
            if abandoned := claim(indexer.database.folder, entry.video.id):
                abandoned.release()
            gained |= preview(indexer.database, engines, entry, growth=1.0 if abandoned else PREVIEW_GROWTH)
        return gained
    finally:
        _previewing.release()
