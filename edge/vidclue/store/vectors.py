"""Embeddings at one byte for each dimension, and an exact scan over them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from threading import Lock
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidclue.errors import LibraryError
from vidclue.records import Scope, Source, Span, Vector, Window
from vidclue.store.passages import by_video

Kind: TypeAlias = Literal[Source, "frames"]


@dataclass(frozen=True, slots=True)
class Block:
    """One video's vectors of one kind. Row i is `centre + scales[i] * codes[i]`, and stands for `spans[i]`."""

    spans: NDArray[np.float64]
    centre: Vector
    scales: Vector
    codes: NDArray[np.int8]

    def vectors(self) -> Vector:
        vectors: Vector = self.codes * self.scales[:, None] + self.centre
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors

    def cosines(self, vector: Vector) -> Vector:
        # Not `@`, which wakes BLAS's threads for each small block, and they then spin while the encoders run.
        products: Vector = np.vecdot(self.codes.astype(np.float32), vector)
        return products * self.scales + self.centre @ vector

    def outside(self, windows: Sequence[Window]) -> NDArray[np.bool_]:
        starts, ends = self.spans.T
        return np.asarray(np.all([(ends < window.start) | (starts > window.end) for window in windows], axis=0))


@dataclass(frozen=True, slots=True)
class Neighbour(Span):
    video_id: int
    kind: Kind
    row: int
    cosine: float


def pack(spans: Sequence[Span], vectors: Sequence[Vector], *, centred: bool) -> Block:
    """Frames of a fixed view differ only slightly, so they are `centred`: the bytes go on how each differs."""
    rest = np.stack(vectors).astype(np.float32, copy=False)
    centre = rest.mean(axis=0) if centred else np.zeros_like(rest[0])
    rest -= centre
    scales = np.maximum(rest.max(axis=1), -rest.min(axis=1)).clip(1e-12) / 127
    rest /= scales[:, None]
    return Block(
        np.array([(s.start, s.end) for s in spans], float), centre, scales, rest.round(out=rest).astype(np.int8)
    )


def joined(first: Block, second: Block) -> Block:
    """Two blocks that are not centred, as one."""
    return Block(
        np.concatenate([first.spans, second.spans]),
        first.centre,
        np.concatenate([first.scales, second.scales]),
        np.concatenate([first.codes, second.codes]),
    )


def save(db: Connection, video_id: int, kind: Kind, block: Block | None) -> None:
    db.execute("DELETE FROM blocks WHERE video_id = ? AND kind = ?", (video_id, kind))
    if block is not None:
        db.execute(
            "INSERT INTO blocks (video_id, kind, spans, centre, scales, codes) VALUES (?, ?, ?, ?, ?, ?)",
            (video_id, kind, block.spans.data, block.centre.data, block.scales.data, block.codes.data),
        )


def load(db: Connection, video_id: int, kind: Kind) -> Block | None:
    query = "SELECT spans, centre, scales, codes FROM blocks WHERE video_id = ? AND kind = ?"
    row = db.execute(query, (video_id, kind)).fetchone()
    if row is None:
        return None
    spans, centre, scales, codes = map(np.frombuffer, row, (np.float64, np.float32, np.float32, np.int8))
    return Block(spans.reshape(-1, 2), centre, scales, codes.reshape(-1, len(centre)))


class Scanner:
    """Finds nearest vectors, and keeps the blocks that it has read for as long as the library has them."""

    def __init__(self) -> None:
        self._blocks: dict[int, Block] = {}
        self._loading = Lock()

    def nearest(
        self, db: Connection, vector: Vector, scope: Scope, kinds: Collection[Kind], limit: int
    ) -> list[Neighbour]:
        windows = by_video(scope)
        blocks = self._select(db, windows, kinds)
        if not blocks or limit < 1:
            return []
        vector = np.asarray(vector, np.float32).ravel()
        cosines = np.concatenate([_cosines(block, vector, windows[video_id]) for video_id, _, block in blocks])
        best = np.argpartition(cosines, -limit)[-limit:] if limit < len(cosines) else np.arange(len(cosines))
        best = best[np.lexsort((best, -cosines[best]))]
        firsts = np.cumsum([0] + [len(block.scales) for _, _, block in blocks])
        neighbours = []
        for index in best[np.isfinite(cosines[best])]:
            number = int(np.searchsorted(firsts, index, side="right")) - 1
            (video_id, kind, block), row = blocks[number], int(index - firsts[number])
            start, end = block.spans[row].tolist()
            neighbours.append(Neighbour(start, end, video_id, kind, row, float(cosines[index])))
        return neighbours

    def _select(
        self, db: Connection, video_ids: Collection[int], kinds: Collection[Kind]
    ) -> list[tuple[int, Kind, Block]]:
        listed = db.execute("SELECT id, video_id, kind FROM blocks ORDER BY video_id, kind").fetchall()
        selected = []
        with self._loading:
            for gone in self._blocks.keys() - {block_id for block_id, _, _ in listed}:
                del self._blocks[gone]
            for block_id, video_id, kind in listed:
                if kind in kinds and video_id in video_ids:
                    block = self._blocks.get(block_id) or load(db, video_id, kind)
                    assert block is not None
                    self._blocks[block_id] = block
                    selected.append((video_id, kind, block))
        return selected


def _cosines(block: Block, vector: Vector, windows: Sequence[Window]) -> Vector:
    video = windows[0].video
    if len(vector) != len(block.centre):
        raise LibraryError(f"{video.path}: indexed with another encoder. Run `vidclue index` on it with this profile.")
    cosines = block.cosines(vector)
    if windows[0].start > 0 or windows[0].end < video.duration:
        cosines[block.outside(windows)] = -np.inf
    return cosines
