"""Bundles: models, their checksums and their licences in one ZIP file, for a machine with no network."""

import errno
import shutil
import zipfile
import zlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from vidclue.catalog.card import CARD, Card, Checksum
from vidclue.catalog.licences import licence_notices
from vidclue.catalog.manifest import PlainName, Record
from vidclue.catalog.model import Model
from vidclue.catalog.staging import put_in_place, require_replaceable, workspace
from vidclue.errors import ModelError

FORMAT = 1
_INDEX = "bundle.json"
_LICENCES = "LICENCES.md"
_LARGEST_INDEX = 1 << 20


class _Header(BaseModel):
    format: int


class _Index(Record):
    format: int
    made_by: str
    licences: Checksum
    cards: dict[PlainName, Checksum]
    """By the model's name. Each card holds the checksums of its model's files."""


class _BadBundleError(Exception):
    pass


def pack(models: Sequence[Model], path: Path, step: Callable[[str], None]) -> None:
    if path.exists() and not _is_bundle(path):
        raise ModelError(f"{path}: this exists and is not a bundle, so it was left alone. Name a new file.")
    notices = licence_notices(model.manifest for model in models).encode()
    index = _Index(
        format=FORMAT,
        made_by=f"vidclue {version('vidclue')}",
        licences=Checksum.of_bytes(notices),
        cards={model.name: Checksum.of(model.folder / CARD) for model in models},
    )
    partial = path.with_name(f"{path.name}.partial")
    try:
        # Stored, not compressed: quantized weights hardly shrink.
        with zipfile.ZipFile(partial, "w") as bundle:
            bundle.writestr(_INDEX, index.model_dump_json(indent=1))
            bundle.writestr(_LICENCES, notices)
            for model in models:
                step(f"packing {model.name}")
                bundle.write(model.folder / CARD, f"{model.name}/{CARD}")
                for file in model.card.files:
                    bundle.write(model.path(file, thorough=True), f"{model.name}/{file}")
        partial.replace(path)
    except OSError as error:
        raise ModelError(f"{path}: cannot write the bundle: {error.strerror}. Choose another place.") from error
    finally:
        partial.unlink(missing_ok=True)


def install(path: Path, step: Callable[[str], None]) -> list[str]:
    """Install every model in a bundle and return their names, or, if anything in it is wrong, install none."""
    if not path.is_file():
        raise ModelError(f"{path}: there is no such file. Name a bundle made by `vidclue models pack`.")
    with workspace(".bundle") as work:
        try:
            with zipfile.ZipFile(path) as bundle:
                names = _unpack(bundle, work, step)
        except _BadBundleError as fault:
            raise ModelError(f"{path}: {fault}. Nothing was installed.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, OSError) as error:
            # A wrong offset makes a seek invalid. The system's other errors are about the disk, not the bundle.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise ModelError(
                f"{path}: this is not a whole model bundle: it is cut short, altered or something else. "
                "Nothing was installed. Copy or pack it again."
            ) from None
        for name in names:
            require_replaceable(name)
        for name in names:
            put_in_place(work / "models" / name, name)
    return names


def _unpack(bundle: zipfile.ZipFile, work: Path, step: Callable[[str], None]) -> list[str]:
    index = _read_index(bundle)
    needed = sum(entry.file_size for entry in bundle.infolist())
    if needed > shutil.disk_usage(work).free:
        raise _BadBundleError(f"it needs {needed / 1e6:,.0f} MB, more than is free for {work.parents[1]}")
    _extract(bundle, _LICENCES, index.licences, work)
    # Only names that the index and the cards give are ever written, and those cannot hold a path.
    contents: dict[str, Checksum] = {}
    for name, checksum in index.cards.items():
        card = Card.model_validate_json(_extract(bundle, f"{name}/{CARD}", checksum, work / "models").read_bytes())
        if card.manifest.name != name or CARD in card.files:
            raise _BadBundleError(f"the card of {name} has been altered")
        contents |= {f"{name}/{file}": checksum for file, checksum in card.files.items()}
    expected = {_INDEX, _LICENCES, *contents, *(f"{name}/{CARD}" for name in index.cards)}
    if strangers := sorted(set(bundle.namelist()) - expected):
        raise _BadBundleError(f"it holds {strangers[0]!r}, which belongs to none of its models")
    for member, checksum in contents.items():
        if checksum.size > 50e6:
            step(f"unpacking and checking {member}")
        _extract(bundle, member, checksum, work / "models")
    return list(index.cards)


def _read_index(bundle: zipfile.ZipFile) -> _Index:
    with bundle.open(_INDEX) as file:
        text = file.read(_LARGEST_INDEX)
    if _Header.model_validate_json(text).format > FORMAT:
        raise _BadBundleError("a newer vidclue packed it. Upgrade this one first")
    return _Index.model_validate_json(text)


def _extract(bundle: zipfile.ZipFile, member: str, checksum: Checksum, folder: Path) -> Path:
    target = folder / member
    if bundle.getinfo(member).file_size == checksum.size:
        target.parent.mkdir(parents=True, exist_ok=True)
        with bundle.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, 1 << 20)
    if not checksum.matches(target, thorough=True):
        raise _BadBundleError(f"{member} does not match its checksum. Copy or pack the bundle again")
    return target


def _is_bundle(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _INDEX).exists()
