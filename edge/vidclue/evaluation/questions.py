"""Read questions from JSON Lines, or from the annotation files of Video-MME and MLVU."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from vidclue.errors import InputError
from vidclue.records import Span

_VALUE_START = re.compile(r"\S")


@dataclass(frozen=True, slots=True)
class Question:
    id: object
    """Whatever the file gave, to be handed back."""
    text: str
    options: tuple[str, ...] = ()
    answer: str | None = None
    """The right answer. None means that the video does not say."""
    spans: tuple[Span, ...] = ()
    video: str = ""
    kind: str = ""


def read_questions(path: Path) -> list[Question]:
    """The whole file is checked first, so that a slip on its last line does not cost a long run."""
    found: list[Question] = []
    for line, entry in _entries(path):
        try:
            found += _questions(entry, default_id=len(found) + 1)
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from error
    if not found:
        raise InputError(f'{path}: there are no questions in it. Write one a line, as {{"id": 1, "question": "…"}}.')
    return found


def _entries(path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the file, with the line that it starts on."""
    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
        at, line = 0, 1
        while found := _VALUE_START.search(text, at):
            start = found.start()
            entry, end = json.JSONDecoder().raw_decode(text, start)
            yield line + text.count("\n", at, start), entry
            at, line = end, line + text.count("\n", at, end)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: it is not Unicode text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise InputError(f"{path}: its JSON is nested too deeply to be a list of questions.") from error


def _questions(entry: Any, default_id: int) -> list[Question]:
    if isinstance(entry, list):
        return [found for place, item in enumerate(entry) for found in _questions(item, default_id + place)]
    if not isinstance(entry, dict):
        raise ValueError('expected an object such as {"id": 1, "question": "…"}')
    if isinstance(entry.get("questions"), list):  # Video-MME's results template groups them by video.
        return _questions([entry | {"questions": None} | item for item in entry["questions"]], default_id)
    text = entry.get("question")
    if not isinstance(text, str) or not text.strip():
        raise ValueError('"question" is missing or empty')
    options = entry.get("options") or entry.get("candidates") or []
    if not isinstance(options, list) or len(options) == 1 or not all(isinstance(o, str | int | float) for o in options):
        raise ValueError('"options" must be a list of two or more texts')
    options = [str(option) for option in options]
    answer = None if entry.get("answer") is None else str(entry["answer"])
    if "question_id" in entry:  # Video-MME letters its options, and answers with the letter.
        options = [re.sub(r"^[A-Z]\. ?", "", option) for option in options]
        answer = dict(zip(ascii_uppercase, options, strict=False)).get(answer or "", answer)
    return [
        Question(
            id=_first(entry, "id", "question_id", default=default_id),
            text=text,
            options=tuple(options),
            answer=answer,
            spans=_spans(entry.get("spans") or []),
            video=str(_first(entry, "video", "videoID", "video_id", default="")),
            kind=str(_first(entry, "kind", "task_type", "question_type", default="")),
        )
    ]


def _first(entry: dict[str, Any], *keys: str, default: object) -> object:
    return next((entry[key] for key in keys if key in entry), default)


def _spans(pairs: Any) -> tuple[Span, ...]:
    try:
        return tuple(Span(float(start), float(end)) for start, end in pairs)
    except (TypeError, ValueError) as error:
        raise ValueError('"spans" must be a list of [start, end] pairs, in seconds') from error
