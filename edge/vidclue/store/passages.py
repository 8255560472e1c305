"""Passages' text, and full-text search over it."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from sqlite3 import Connection

from vidclue.records import SOURCES, Match, Passage, Scope, Source, Window

ROW_BITS = 22
VIDEO_SHIFT = ROW_BITS + 2
HEADING_WEIGHT = 0.5
COMMON = 10_000
"""A term in more passages than this says little about which is best, and scoring them all is what takes the time."""

# Thai, Lao, Burmese, Khmer, kana, Chinese and Hangul, in which spaces do not mark off words. Each character is indexed
# as a word of its own and a query is a phrase of them, so that a word of any length is found.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]"
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def first_id(video_id: int, source: Source) -> int:
    """Passages of one video and source are numbered on from here, in the order of their vectors."""
    return video_id << VIDEO_SHIFT | SOURCES.index(source) << ROW_BITS


def insert(db: Connection, first: int, passages: Sequence[Passage]) -> None:
    rows = [(first + row, p.start, p.end, p.text, p.heading) for row, p in enumerate(passages)]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", rows)
    _index(db, ((number, text, heading) for number, _, _, text, heading in rows))


def select(db: Connection, video_id: int, source: Source) -> list[tuple[float, float, str, str]]:
    """Each passage's start, end, text and heading."""
    query = "SELECT start, end, text, heading FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
    return db.execute(query, _ids(video_id, source)).fetchall()


def delete(db: Connection, video_id: int, sources: Iterable[Source]) -> None:
    for source in sources:
        query = "DELETE FROM passages WHERE id BETWEEN ? AND ? RETURNING id, text, heading"
        deleted = sorted(db.execute(query, _ids(video_id, source)))
        db.executemany(
            "INSERT INTO words (words, rowid, text, heading) VALUES ('delete', ?, ?, ?)",
            ((number, _searchable(text), _searchable(heading)) for number, text, heading in deleted),
        )


def rebuild_words(db: Connection) -> None:
    """FTS5 only marks a deleted word as such, and keeps it until its segments are merged."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def fetch(db: Connection, passage_id: int, score: float) -> Match:
    query = "SELECT start, end, text, heading FROM passages WHERE id = ?"
    start, end, text, heading = db.execute(query, (passage_id,)).fetchone()
    return Match(start, end, passage_id >> VIDEO_SHIFT, _source(passage_id), score, text, heading)


def match(db: Connection, terms: Iterable[str], scope: Scope, sources: Collection[Source], limit: int) -> list[Match]:
    windows = by_video(scope)
    phrases = [_phrase(term) for term in dict.fromkeys(terms)]
    if not phrases or not windows or limit < 1:
        return []
    ids = (min(windows) << VIDEO_SHIFT, (max(windows) + 1 << VIDEO_SHIFT) - 1)
    counts = {phrase: _count(db, phrase, ids) for phrase in phrases}
    telling = [phrase for phrase in phrases if 0 < counts[phrase] < COMMON]
    matches = _ranked(db, telling, ids, windows, sources, limit) if telling else []
    if len(matches) < limit and COMMON in counts.values():
        return _ranked(db, phrases, ids, windows, sources, limit)
    return matches


def by_video(scope: Scope) -> dict[int, list[Window]]:
    windows: dict[int, list[Window]] = {}
    for window in scope:
        windows.setdefault(window.video.id, []).append(window)
    return windows


def _ranked(
    db: Connection,
    phrases: Sequence[str],
    ids: tuple[int, int],
    windows: dict[int, list[Window]],
    sources: Collection[Source],
    limit: int,
) -> list[Match]:
    ranked = db.execute(
        "SELECT rowid, -bm25(words, 1, ?) AS score FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? "
        "ORDER BY score DESC, rowid",
        (HEADING_WEIGHT, " OR ".join(phrases), *ids),
    )
    matches: list[Match] = []
    with closing(ranked):
        for passage_id, score in ranked:
            if passage_id >> VIDEO_SHIFT in windows and _source(passage_id) in sources:
                found = fetch(db, passage_id, score)
                if any(window.overlap(found) >= 0 for window in windows[found.video_id]):
                    matches.append(found)
                if len(matches) == limit:
                    break
    return matches


def _count(db: Connection, phrase: str, ids: tuple[int, int]) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ? LIMIT ?)"
    return int(db.execute(query, (phrase, *ids, COMMON)).fetchone()[0])


def _index(db: Connection, rows: Iterable[tuple[int, str, str]]) -> None:
    db.executemany(
        "INSERT INTO words (rowid, text, heading) VALUES (?, ?, ?)",
        ((number, _searchable(text), _searchable(heading)) for number, text, heading in rows),
    )


def _ids(video_id: int, source: Source) -> tuple[int, int]:
    first = first_id(video_id, source)
    return first, first + (1 << ROW_BITS) - 1


def _source(passage_id: int) -> Source:
    return SOURCES[passage_id >> ROW_BITS & 3]


def _searchable(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", _UNSTORABLE.sub(" ", text)).casefold())


def _phrase(term: str) -> str:
    """Between double quotes nothing is syntax."""
    return '"' + _searchable(term).replace('"', " ") + '"'
