"""Records as JSON text, without their vectors and thumbnails, which are stored apart."""

import json
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, TypeVar

from vidclue.records import Findings, Frame, Gap, ScreenText, Span, Utterance, Vector

Record = TypeVar("Record", bound=Span)


def dump_records(records: Iterable[Span]) -> str:
    return _dump([_row(record) for record in records])


def load_records(kind: type[Record], text: str) -> tuple[Record, ...]:
    return tuple(kind(**row) for row in json.loads(text))


def dump_findings(findings: Findings) -> str:
    return _dump(
        {
            "utterances": [_row(utterance) for utterance in findings.utterances],
            "screen_texts": [_row(text) for text in findings.screen_texts],
            "frames": [_row(frame) for frame in findings.frames],
            "gaps": [_row(gap) for gap in findings.gaps],
            "notes": findings.notes,
        }
    )


def load_findings(text: str, vectors: Vector) -> Findings:
    """`vectors` holds the frames' vectors, one after another."""
    rows = json.loads(text)
    frames = rows.get("frames", ())
    matrix = vectors.reshape(len(frames), -1) if frames else ()
    return Findings(
        tuple(Utterance(**row) for row in rows.get("utterances", ())),
        tuple(ScreenText(**row) for row in rows.get("screen_texts", ())),
        tuple(Frame(**row, vector=vector) for row, vector in zip(frames, matrix, strict=True)),
        tuple(Gap(**row) for row in rows.get("gaps", ())),
        tuple(rows.get("notes", ())),
    )


def _row(record: Span) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name not in ("vector", "thumbnail")}


def _dump(value: object) -> str:
    """NumPy's scalars stand in for numbers easily, and `item` turns them back."""
    return json.dumps(value, separators=(",", ":"), default=lambda scalar: scalar.item())
