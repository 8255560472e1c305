"""From files to entries on the shelf: which are known, which have moved or changed, and which are new."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from vidclue.errors import MediaError
from vidclue.library import files
from vidclue.library.files import File
from vidclue.library.recorded import recording_time
from vidclue.library.reports import Progress
from vidclue.profile import Profile
from vidclue.records import Video
from vidclue.store.shelf import Copy, Entry, Shelf, Sighting


@dataclass(frozen=True, slots=True)
class Intake:
    videos: dict[Path, Entry]
    """The video that each good file holds."""
    failures: tuple[MediaError, ...]


def take_in(shelf: Shelf, found: Iterable[File | MediaError], tell: Callable[[Progress], None]) -> Intake:
    """Only files whose stamps have changed are opened."""
    by_path = {file.path: file for file in found}
    failures = [failure for failure in by_path.values() if isinstance(failure, MediaError)]
    good = [file for file in by_path.values() if isinstance(file, File)]
    known = shelf.at(file.path for file in good)
    unseen = [file for file in good if file.path not in known or not file.is_as(known[file.path][1])]
    changed = []
    video_ids = []
    for done, file in enumerate(unseen):
        tell(Progress("checking", file.path, done, len(unseen)))
        try:
            sighting = _sight(file, *known.get(file.path, ()))
        except MediaError as failure:
            failures.append(failure)
            continue
        # Changed files are noted together and last, so that no video is lost when files have swapped names.
        if file.path in known:
            changed.append(sighting)
        else:
            video_ids += shelf.add([sighting])
    if changed:
        video_ids += shelf.add(changed)
    if video_ids:
        _drop_old_paths(shelf, video_ids)
        known = shelf.at(file.path for file in good)
    failed = {failure.path for failure in failures}
    videos = {file.path: known[file.path][0] for file in good if file.path in known and file.path not in failed}
    return Intake(videos, tuple(failures))


def is_comparable(entry: Entry, profile: Profile) -> bool:
    """Whether its vectors, if it has any, were made by the profile's encoders."""
    return entry.image_encoder in ("", profile.models.image_text) and entry.text_encoder in ("", profile.models.text)


def is_current(entry: Entry, profile: Profile) -> bool:
    return entry.video.complete and is_comparable(entry, profile)


def _sight(file: File, entry: Entry | None = None, before: Copy | None = None) -> Sighting:
    from vidclue.media.recording import probe

    recording = probe(file.path)
    key = entry.content_key if entry and before and before.stamp == file.stamp else files.content_key(file.path)
    if files.was_written(file.path, file.stamp):
        raise still_changing(file.path)
    moment, source = recording_time(file.path, recording.recorded_at)
    video = Video(
        0, file.path, recording.duration, recording.has_picture, recording.has_sound, moment, recording.frame_rate
    )
    # Subtitles that were taken away count as a change. A video that moved without them keeps their words.
    lost_subtitles = before is not None and before.sidecar_stamp
    subtitles = files.subtitles_key(file) if file.sidecars or lost_subtitles else None
    copy = Copy(file.path, file.stamp, file.sidecar_stamp, files.mount_of(file.path))
    return Sighting(copy, key, video, source, subtitles)


def still_changing(path: Path) -> MediaError:
    return MediaError(path, "it changed or went away while it was being read. Index it again once it is complete.")


def _drop_old_paths(shelf: Shelf, video_ids: Iterable[int]) -> None:
    entries = filter(None, map(shelf.entry, set(video_ids)))
    left = [copy.path for entry in entries for copy in entry.copies[1:] if files.was_deleted(copy)]
    if left:
        shelf.unlink(left)
