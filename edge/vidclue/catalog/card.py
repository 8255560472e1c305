"""The card in each model's folder: its manifest, its files' checksums, and what its export measured."""

import contextlib
import hashlib
import os
from pathlib import Path

from pydantic import Field

from vidclue.catalog.manifest import Backend, Manifest, PlainName, Record

CARD = "card.json"


class Measurement(Record):
    """How well and how fast one part of a model runs."""

    part: str = ""
    """Such as "image tower". Empty for the whole model."""
    metric: str
    """A key of the manifest's floors or ceilings: cosine, word_error_rate, next_token_agreement..."""
    value: float
    milliseconds: float
    per: str
    """The work that took that long, such as "frame"."""


class Checksum(Record):
    size: int = Field(ge=0)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @classmethod
    def of(cls, path: Path) -> "Checksum":
        with path.open("rb") as file:
            return cls(size=path.stat().st_size, sha256=hashlib.file_digest(file, "sha256").hexdigest())

    @classmethod
    def of_bytes(cls, data: bytes | memoryview) -> "Checksum":
        return cls(size=len(data), sha256=hashlib.sha256(data).hexdigest())

    def matches(self, path: Path, *, thorough: bool = False) -> bool:
        """Whether the file is whole. Unless `thorough`, one that is not written to since its last check is not read."""
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        if not thorough and path.stat().st_mtime == self._seal:
            return True
        if Checksum.of(path) != self:
            return False
        self.seal(path)
        return True

    def seal(self, path: Path) -> None:
        """Mark a file as checked, with a modification time that any later write will replace."""
        with contextlib.suppress(OSError):  # In a read-only folder the file is just checked again next time.
            os.utime(path, (self._seal, self._seal))

    @property
    def _seal(self) -> int:
        # Even, because FAT counts in steps of two seconds.
        return 1_000_000_000 + 2 * int(self.sha256[:7], 16)


class Card(Record):
    manifest: Manifest
    files: dict[PlainName, Checksum]
    measurements: dict[Backend, tuple[Measurement, ...]] = Field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(checksum.size for checksum in self.files.values())

    @property
    def fingerprint(self) -> str:
        """It changes when any of the model's files does."""
        return hashlib.sha256("".join(checksum.sha256 for checksum in self.files.values()).encode()).hexdigest()[:16]
