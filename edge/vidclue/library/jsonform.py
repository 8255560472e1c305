"""Records as JSON. The command line, the HTTP API and MCP all give these forms."""

import json
from datetime import datetime
from typing import Any, TypeAlias

from vidclue.library.reports import Hits, IndexReport, VideoInfo
from vidclue.records import Answer, Chapter, Citation, Span, Step, Utterance, Video, Window

Json: TypeAlias = dict[str, Any]


def video(record: Video) -> Json:
    return {
        "id": record.id,
        "video": str(record.path),
        "duration": round(record.duration, 3),
        "has_picture": record.has_picture,
        "has_sound": record.has_sound,
        "frame_rate": record.frame_rate,
        "recorded_at": _moment(record.recorded_at),
        "complete": record.complete,
    }


def citation(record: Citation) -> Json:
    """`recorded_at` is when the cited moment itself was recorded."""
    return {
        **_window(Window(record.start, record.end, record.video)),
        "source": record.source,
        "text": record.text,
        "score": round(float(record.score), 4),
        "recorded_at": _moment(record.recorded_at),
        "missing": record.missing,
    }


def hits(record: Hits) -> Json:
    return {"hits": [citation(hit) for hit in record], "notes": list(record.notes)}


def answer(record: Answer, *, explain: bool = False) -> Json:
    """With `explain`, also the steps taken, the belief over time and the seconds spent on each action."""
    form = {
        "question": record.question,
        "answer": record.text,
        "route": record.route,
        "seconds": round(record.seconds, 3),
        "citations": [citation(cited) for cited in record.citations],
        "closest": [citation(near) for near in record.closest],
        "notes": list(record.notes),
    }
    if not explain:
        return form
    return {
        **form,
        "steps": [step(taken) for taken in record.steps],
        "belief": [
            {**_window(b), "value": round(float(b.value), 4), "visited": bool(b.visited)} for b in record.belief
        ],
        "spent": {action: round(seconds, 3) for action, seconds in record.spent},
    }


def step(record: Step) -> Json:
    return {
        "kind": record.kind,
        "text": record.text,
        **(_window(record.window) if record.window else {}),
        **({} if record.score is None else {"score": round(float(record.score), 4)}),
    }


def utterance(record: Utterance) -> Json:
    return {**_span(record), "text": record.text, "language": record.language, "speaker": record.speaker}


def chapter(record: Chapter) -> Json:
    return {**_span(record), "title": record.title, "summary": record.summary}


def index_report(record: IndexReport) -> Json:
    return {
        "indexed": [video(one) for one in record.indexed],
        "known": [video(one) for one in record.known],
        "failures": [{"video": str(failure.path), "cause": failure.cause} for failure in record.failures],
        "notes": list(record.notes),
    }


def info(record: VideoInfo) -> Json:
    counts = ("words", "screen_texts", "frames", "captions", "entities")
    return {
        **video(record.video),
        "paths": [str(path) for path in record.paths],
        "state": record.state,
        "added_at": _moment(record.added_at),
        "recorded_from": record.recorded_from,
        "languages": list(record.languages),
        **{name: getattr(record, name) for name in counts},
        "gaps": [{**_span(gap), "source": gap.source, "cause": gap.cause} for gap in record.gaps],
        "notes": list(record.notes),
        "settings": {stage: json.loads(settings) for stage, settings in record.settings},
    }


def _span(span: Span) -> Json:
    return {"start": round(float(span.start), 3), "end": round(float(span.end), 3)}


def _window(window: Window) -> Json:
    return {"video": str(window.video.path), "video_id": window.video.id, **_span(window)}


def _moment(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
