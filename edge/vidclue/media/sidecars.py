"""The subtitle files that belong to a recording. This imports nothing heavy, so a folder is checked quickly."""

import os
from collections.abc import Iterable
from pathlib import Path

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")


def sidecars(recording: Path, neighbours: Iterable[str] | None = None) -> list[Path]:
    """`talk.srt`, `talk.mp4.srt`, `talk.de.vtt` and `talk.en-GB.sdh.ass` for `talk.mp4`, in order of name.

    `neighbours` are the names in its folder, if the caller has listed them already.
    """
    if neighbours is None:
        try:
            neighbours = os.listdir(recording.parent)  # noqa: PTH208
        except OSError:
            return []
    names = (name for name in neighbours if name.lower().endswith(SUFFIXES) and tags(recording, name) is not None)
    return sorted(recording.with_name(name) for name in names)


def tags(recording: Path, name: str) -> list[str] | None:
    """What a file's name has between the recording's name and its suffix, or None if it belongs to another."""
    stem = name.rpartition(".")[0].casefold() + "."
    for own in (recording.name.casefold() + ".", recording.stem.casefold() + "."):
        if stem.startswith(own):
            found = stem.removeprefix(own).split(".")[:-1]
            # Without this, `talk.part2.srt` would be taken for the subtitles of `talk.mp4`.
            return found if all(map(_is_tag, found)) else None
    return None


def _is_tag(text: str) -> bool:
    language = text.replace("_", "-").partition("-")[0]
    return text in ("forced", "default", "transcript") or (language.isalpha() and 2 <= len(language) <= 3)
