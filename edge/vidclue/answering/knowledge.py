"""Walk the knowledge graph, from passages through the entities that they name to other passages."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse

from vidclue.answering.lexicon import Lexicon, terms
from vidclue.diffusion.belief import refine
from vidclue.diffusion.graph import normalise
from vidclue.indexing.spelling import key
from vidclue.indexing.words import likeness
from vidclue.records import Vector

if TYPE_CHECKING:
    from vidclue.answering.timeline import Timeline

HEADING_WEIGHT = 3.0
"""A passage is about its heading, where it only mentions its other names."""
RELATION_WEIGHT = 0.3
DATE_WEIGHT = 0.1
WALK_BETA = 0.5
WALK_ROUNDS = 4
"""Passage to entity to passage is two rounds, so this reaches two hops, or one hop through a relation."""
REFERS_ABOVE = 0.55
MISHEARD = 0.72


def _referring(lexicon: Lexicon, subject: str, subjects: Sequence[str]) -> list[int]:
    """Passages with most of a title's words, or its initials. Speech often has them without capitals, or misheard.

    Words that a passage's own title shares with it do not count, or any two similar titles would refer to each other.
    """
    wanted = terms(subject)
    initials = ["".join(term[0] for term in wanted)] if len(wanted) > 2 else []
    holds, found = lexicon.holds(wanted), np.flatnonzero(lexicon.share(initials)).tolist()
    for index in np.flatnonzero(lexicon.share(wanted) > REFERS_ABOVE).tolist():
        own = terms(subjects[index])
        distinct = [holds[row, index] for row, term in enumerate(wanted) if term not in own]
        if own == wanted or (distinct and 2 * sum(distinct) > len(distinct)):
            found.append(index)
    return found


class Knowledge:
    """A graph whose nodes are a timeline's passages and then its entities. One key is one node across all videos."""

    def __init__(self, timeline: Timeline) -> None:
        passages = timeline.passages
        self.size = len(passages)
        self.names: dict[str, str] = {}
        self._held: defaultdict[int, dict[str, float]] = defaultdict(dict)
        places = defaultdict(list)
        for index, (passage, video) in enumerate(zip(passages.items, passages.videos, strict=True)):
            places[video.id, passage.source, round(passage.start, 1)].append(index)
        for video_id, records in timeline.records.items():
            for mention in records.structure.mentions:
                self.names[mention.key] = mention.name
                for index in places[video_id, mention.source, round(mention.start, 1)]:
                    self._held[index][mention.key] = DATE_WEIGHT if mention.kind == "date" else 1
        subjects = [passage.heading.partition(" (")[0] for passage in passages.items]
        homes = defaultdict(list)
        for index, held in self._held.items():
            for entity in held:
                homes[self.names[entity]].append(index)
        for subject in filter(None, dict.fromkeys(subjects)):
            self.names.setdefault(key(subject), subject)
            near = process.extract(subject, homes.keys(), scorer=fuzz.ratio, score_cutoff=60) if " " in subject else []
            misheard = [index for name, _, _ in near if likeness(name, subject) > MISHEARD for index in homes[name]]
            for index in _referring(timeline.lexicon, subject, subjects) + misheard:
                self._held[index][key(subject)] = HEADING_WEIGHT if subjects[index] == subject else 1

        self._counts = Counter(entity for held in self._held.values() for entity in held)
        node = {entity: self.size + place for place, entity in enumerate(self.names)}
        edges = [(index, node[entity], weight) for index, held in self._held.items() for entity, weight in held.items()]
        edges += [
            (node[relation.subject], node[relation.object], RELATION_WEIGHT)
            for records in timeline.records.values()
            for relation in records.structure.relations
        ]
        rows, columns, weights = np.array(edges, np.float32).reshape(-1, 3).T
        size = self.size + len(node)
        directed = sparse.csr_array((weights, (rows.astype(int), columns.astype(int))), shape=(size, size))
        self._graph = normalise(directed + directed.T)

    def walk(self, seeds: Mapping[int, float]) -> Vector:
        """How much of the seeds' belief reaches each passage."""
        start = np.zeros(self._graph.weights.shape[0], np.float32)
        start[list(seeds)] = list(seeds.values())
        return refine(self._graph, start, start, WALK_BETA, WALK_ROUNDS)[: self.size]

    def shared(self, these: Sequence[int], those: Sequence[int]) -> dict[str, float]:
        """The entities that two groups of passages have in common, and how strongly each ties them."""
        here, there = self._entities(these), self._entities(those)
        # The rarest come first, since among equal ties they make the best bridge.
        common = sorted(here.keys() & there.keys(), key=lambda entity: (self._counts[entity], entity))
        ties = {self.names[entity]: here[entity] * there[entity] for entity in common}
        # A title that both have is less of a step than one that the other place only mentions.
        return {name: HEADING_WEIGHT / 2 if tie > HEADING_WEIGHT else tie for name, tie in ties.items()}

    def _entities(self, passages: Sequence[int]) -> dict[str, float]:
        held = [pair for index in passages for pair in self._held[index].items()]
        return dict(sorted(held, key=lambda pair: pair[1]))
