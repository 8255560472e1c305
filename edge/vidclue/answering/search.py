"""Search the stores for distinct moments."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vidclue.answering.calibration import depicted, semantic
from vidclue.answering.lexicon import terms
from vidclue.engines import Engines
from vidclue.indexing.passages import titled
from vidclue.indexing.words import IDEOGRAPHS, keywords, words
from vidclue.records import Citation, Image, Match, Scope, Source
from vidclue.store.contents import Store

CANDIDATES = 8
"""Matches fetched from each store for every hit that is wanted, since several may be one moment."""
MATCH_ABOVE = 0.35
TEXT_SHARE, PICTURE_SHARE = 0.55, 0.4
"""Of the best score of its kind, what a match must reach."""
HIT_SECONDS = 15.0
RANK_DECAY = 0.8
"""Each further hit of a kind, text or picture, counts for this much less, so that neither crowds the other out."""
ALIKE, SAME_PICTURE = 0.6, 1.0
"""The cosines of two pictures that have little in common, and of two that are the same."""


def search_terms(query: str) -> list[str]:
    """Keywords. A run of ideographs, or words joined by a hyphen, also count as a phrase."""
    joined = re.findall(rf"[{IDEOGRAPHS}]{{2,}}|\w+(?:-\w+)+", query)
    return [*joined, *(keywords(query) or words(query))]


def _phrases(query: str) -> list[str]:
    return [phrase for phrase in re.findall(r'["“]([^"“”]+)["”]', query) if words(phrase)]


def _holds(text: str, phrase: str) -> bool:
    return f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


def text_matches(
    query: str, scope: Scope, sources: Collection[Source], limit: int, store: Store, engines: Engines
) -> Iterator[Match]:
    """Passages scored from 0 to 1, by their words and by their meaning. Quoted phrases must be there exactly."""
    phrases = _phrases(query)
    worded = store.match_passages(phrases or search_terms(query), scope, sources, limit)
    if phrases:
        exact = (match for match in worded if all(_holds(match.text, phrase) for phrase in phrases))
        yield from (replace(match, score=0.8 + 0.2 * match.score / worded[0].score) for match in exact)
        return
    meant = store.nearest_passages(engines.text.embed_queries([query])[0], scope, sources, limit)
    ranks = {replace(match, score=0): match.score / max(worded[0].score, 1e-9) for match in worded}
    cosines = {replace(match, score=0): match.score for match in meant}
    unlisted = min(cosines.values(), default=0) if len(meant) == limit else 0
    wanted = set(terms(query) or words(query))
    for match in ranks | cosines:
        text = titled(match.heading, match.text)
        share = len(wanted.intersection([*terms(text), *words(text)])) / len(wanted)
        lex, sem = share * (0.7 + 0.3 * ranks.get(match, 0)), float(semantic(cosines.get(match, unlisted)))
        # What only its heading ties to the query ranks below the title itself, and below a passage with the words.
        borrowed = share and wanted.isdisjoint(terms(match.text))
        yield replace(match, score=(0.7 * max(lex, sem) + 0.3 * min(lex, sem)) * (0.7 if borrowed else 1))


def frame_matches(query: str, scope: Scope, limit: int, store: Store, engines: Engines) -> Iterator[Match]:
    if any(window.video.has_picture for window in scope):
        encoder = engines.image_text
        # The more footage there is, the better some frame of it matches any words by chance.
        luck = 0.5 * math.log(max(1, sum(window.seconds for window in scope) / 3600))
        for match in store.nearest_frames(encoder.embed_texts([query])[0], scope, limit):
            yield replace(match, score=float(depicted(encoder.scale * match.score + encoder.bias - luck)))


def search(
    query: str,
    scope: Scope,
    image: Image | None,
    sources: Collection[Source],
    limit: int,
    store: Store,
    engines: Engines,
) -> list[Citation]:
    wanted = CANDIDATES * max(limit, 10)
    matches: list[Match] = []
    if words(query):
        matches += text_matches(query, scope, sources, wanted, store, engines)
        # A bare number matches pictures at random.
        if "visual" in sources and not _phrases(query) and any(map(str.isalpha, query)):
            matches += frame_matches(query, scope, wanted, store, engines)
    if image is not None:
        similar = store.nearest_frames(engines.image_text.embed_images([image])[0], scope, wanted)
        matches += [replace(match, score=(match.score - ALIKE) / (SAME_PICTURE - ALIKE)) for match in similar]
    videos = {window.video.id: window.video for window in scope}
    texts, pictures = _by_kind(matches)
    kinds = _by_kind(distinct(_strong(texts, TEXT_SHARE) + _strong(pictures, PICTURE_SHARE)))
    decay = RANK_DECAY if all(kinds) else 1
    ranked = [(hit.score * decay**rank, hit) for kind in kinds for rank, hit in enumerate(kind)]
    return [
        Citation(hit.start, hit.end, videos[hit.video_id], hit.source, hit.text, min(score, 1))
        for score, hit in sorted(ranked, key=lambda entry: -entry[0])[:limit]
    ]


def _by_kind(matches: Sequence[Match]) -> tuple[list[Match], list[Match]]:
    return [match for match in matches if match.text], [match for match in matches if not match.text]


def _strong(matches: Sequence[Match], share: float) -> list[Match]:
    floor = max(MATCH_ABOVE, share * max((match.score for match in matches), default=0))
    return [match for match in matches if match.score >= floor]


def distinct(matches: Sequence[Match]) -> list[Match]:
    """One hit for each moment, best first. Frames that follow on from each other are one moment."""
    moments = [(match, match) for match in matches if match.text]
    run: list[Match] = []
    for match in sorted((match for match in matches if not match.text), key=lambda m: (m.video_id, m.start)):
        if run and (match.video_id != run[-1].video_id or match.overlap(run[-1]) < -2):
            moments.append(_moment(run))
            run = []
        run.append(match)
    moments += [_moment(run)] if run else []

    kept: list[tuple[Match, Match]] = []
    for hit, extent in sorted(moments, key=lambda moment: -moment[0].score):
        rivals = [at for at, (_, other) in enumerate(kept) if other.video_id == hit.video_id and _same(other, extent)]
        if not rivals:
            kept.append((hit, extent))
        elif hit.text and not kept[rivals[0]][0].text:
            # A slide that matches both as a picture and by its text is cited by its text.
            kept[rivals[0]] = (replace(hit, score=kept[rivals[0]][0].score), extent)
    return [
        hit if hit.source == "speech" else replace(hit, end=min(hit.end, hit.start + HIT_SECONDS)) for hit, _ in kept
    ]


def _same(one: Match, other: Match) -> bool:
    """Whether two matches are largely the same stretch of time."""
    return one.overlap(other) > 0.5 * max(one.seconds, other.seconds)


def _moment(run: Sequence[Match]) -> tuple[Match, Match]:
    """The hit around a run's best frame, and the whole run."""
    best = max(run, key=lambda match: match.score)
    extent = replace(best, start=run[0].start, end=run[-1].end)
    return replace(extent, start=max(extent.start, best.start - HIT_SECONDS / 3)), extent
