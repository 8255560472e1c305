"""Narrow a large library to the few videos that are worth laying out in memory for a question."""

from itertools import zip_longest

from vidclue.answering.facets import scene
from vidclue.answering.router import Intent
from vidclue.answering.search import frame_matches, text_matches
from vidclue.engines import Engines
from vidclue.indexing.entities import entity_names
from vidclue.indexing.passages import titled
from vidclue.indexing.spelling import key
from vidclue.records import SOURCES, Scope
from vidclue.store.contents import Store

SMALL_VIDEOS, SMALL_SECONDS = 200, 4 * 3600
"""A scope within both of these is taken whole."""
MATCHED_VIDEOS = 5
LINKED_VIDEOS = 3
CANDIDATES = 60
BRIDGE_SEEDS = 3


def shortlist(question: str, intent: Intent, scope: Scope, store: Store, engines: Engines) -> Scope:
    """The videos that match best, and those that a rare entity links to the best matches."""
    small = len(scope) <= SMALL_VIDEOS and sum(window.video.duration for window in scope) <= SMALL_SECONDS
    if small or len(scope) <= MATCHED_VIDEOS:
        return scope
    told = sorted(text_matches(question, scope, SOURCES, CANDIDATES, store, engines), key=lambda m: -m.score)
    seen = list(frame_matches(scene(question), scope, CANDIDATES, store, engines)) if intent.sight > 0.2 else []
    ranked = [list(dict.fromkeys(match.video_id for match in matches)) for matches in (told, seen)]
    taking_turns = (video for pair in zip_longest(*ranked) for video in pair if video is not None)
    chosen = list(dict.fromkeys(taking_turns))[:MATCHED_VIDEOS]

    keys = {key(name) for match in told[:BRIDGE_SEEDS] for name in entity_names(titled(match.heading, match.text))}
    homes: dict[str, set[int]] = {}
    for video_id, mention in store.mentions(keys, scope):
        homes.setdefault(mention.key, set()).add(video_id)
    ties: dict[int, float] = {}
    for videos in homes.values():
        for video_id in videos.difference(chosen):
            ties[video_id] = ties.get(video_id, 0) + 1 / len(videos) + 0.1 * (video_id in ranked[0])
    chosen += sorted(ties, key=lambda video_id: -ties[video_id])[:LINKED_VIDEOS]
    return tuple(window for window in scope if window.video.id in chosen)
