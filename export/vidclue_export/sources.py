"""Getting a checkpoint. This is the only module that talks to the hub."""

import contextlib
import hashlib
import io
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import huggingface_hub as hub
from huggingface_hub.file_download import http_get

from vidclue.catalog import Manifest
from vidclue.catalog.card import Checksum
from vidclue.catalog.manifest import NAME_PATTERN
from vidclue.catalog.staging import download_folder
from vidclue.errors import ModelError

_POOLING = "1_Pooling"
"""The one subfolder that a recipe reads."""


@dataclass(frozen=True, slots=True)
class Repository:
    revision: str
    files: tuple[str, ...]
    licence: str | None


@contextlib.contextmanager
def checkpoint(manifest: Manifest, step: Callable[[str], None]) -> Iterator[Path]:
    """The folder of a model's source. A download is deleted after use, but kept for the next try if interrupted."""
    if manifest.package:
        yield _package_folder(manifest.package)
    elif not manifest.on_hub:
        yield Path(manifest.source)
    elif cached := _cached_snapshot(manifest):
        yield cached
    else:
        downloads = download_folder(manifest.name)
        snapshot = _download(manifest, downloads, step)
        try:
            yield snapshot
        except Exception:
            shutil.rmtree(downloads)
            raise
        shutil.rmtree(downloads)


def describe(source: str, revision: str = "main") -> Repository:
    with _hub_errors(source):
        info = hub.model_info(source, revision=revision)
    files = tuple(sibling.rfilename for sibling in info.siblings or ())
    return Repository(info.sha or revision, files, getattr(info.card_data, "license", None))


def read_file(source: str, revision: str, file: str) -> bytes:
    with _hub_errors(source), io.BytesIO() as buffer:
        http_get(hub.hf_hub_url(source, file, revision=revision), buffer, headers=_headers())
        return buffer.getvalue()


def _cached_snapshot(manifest: Manifest) -> Path | None:
    """The checkpoint in the user's own Hugging Face cache, if all that the recipe needs is there. It is only read."""
    config = hub.try_to_load_from_cache(manifest.source, "config.json", revision=manifest.revision)
    if not isinstance(config, str):
        return None
    snapshot = Path(config).parent
    try:
        needed = _wanted(manifest, describe(manifest.source, manifest.revision))
    except ModelError:  # With no network, the cache is the only chance.
        return snapshot if any(snapshot.glob("*.safetensors")) else None
    return snapshot if all((snapshot / file).exists() for file in needed) else None


def _package_folder(package: str) -> Path:
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise ModelError(f"The package {package} is not installed. Install vidclue with its `export` extra.")
    return Path(spec.origin).parent


def _wanted(manifest: Manifest, repository: Repository) -> list[str]:
    paths = (PurePosixPath(file) for file in repository.files)
    near = (path for path in paths if str(path.parent) in (".", _POOLING) and re.fullmatch(NAME_PATTERN, path.name))
    return [str(path) for path in near if any(fnmatch(path.name, pattern) for pattern in manifest.files)]


def _download(manifest: Manifest, downloads: Path, step: Callable[[str], None]) -> Path:
    repository = describe(manifest.source, manifest.revision)
    snapshot = downloads / hashlib.sha256(f"{manifest.source} {repository.revision}".encode()).hexdigest()[:16]
    with _hub_errors(manifest.source):
        files = [file for file in _wanted(manifest, repository) if not (snapshot / file).exists()]
        urls = {file: hub.hf_hub_url(manifest.source, file, revision=repository.revision) for file in files}
        remote = {file: hub.get_hf_file_metadata(url) for file, url in urls.items()}
        size = sum(metadata.size or 0 for metadata in remote.values())
        step(f"downloading {size / 1e6:,.0f} MB from {manifest.source}")
        for file, metadata in remote.items():
            _fetch(urls[file], metadata, snapshot / file)
    return snapshot


def _fetch(url: str, metadata: hub.HfFileMetadata, target: Path) -> None:
    """The hub's own client starts a file afresh in each process. This goes on from where the last one stopped."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    if metadata.size is None or (partial.exists() and partial.stat().st_size > metadata.size):
        partial.unlink(missing_ok=True)
    with partial.open("ab") as file:
        http_get(url, file, resume_size=file.tell(), headers=_headers(), expected_size=metadata.size)
    # The tag of a large file is its SHA-256.
    if re.fullmatch("[0-9a-f]{64}", metadata.etag or "") and Checksum.of(partial).sha256 != metadata.etag:
        partial.unlink()
        raise ModelError(f"{url}: the download does not match its checksum. Run the command again.")
    partial.replace(target)


def _headers() -> dict[str, str]:
    token = hub.get_token()
    return {"Authorization": f"Bearer {token}"} if token else {}


@contextlib.contextmanager
def _hub_errors(source: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise ModelError(
                f"{source}: the hub has no such model, or refuses it (HTTP {status}). "
                "Check the name. For a private or gated model, set HF_TOKEN."
            ) from error
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"{source}: cannot download it ({reason}). Run the command again to resume, "
            "or use `vidclue models install BUNDLE` on a machine with no network."
        ) from error
