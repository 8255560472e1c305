"""From what the user names (a catalog name, a hub id or a folder) to a manifest."""

import hashlib
import json
import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from vidclue.catalog import Bits, Manifest, known_manifests
from vidclue.catalog.licences import UNKNOWN_LICENCE
from vidclue.catalog.model import model_folder
from vidclue.errors import ModelError
from vidclue_export import sources

# A checkpoint is exported like the catalog's model of the same kind, and is held to the same floors.
_BY_MODEL_TYPE = {
    **dict.fromkeys(("clip", "siglip"), "siglip2-base"),
    "whisper": "whisper-base",
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "distilbert", "electra", "camembert"), "minilm-l6"),
    **dict.fromkeys(("smolvlm", "idefics3"), "smolvlm2-500m"),
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), "smollm2-1.7b"),
}
_BY_BERT_HEAD = {
    "ForSequenceClassification": "ms-marco-minilm-l6",
    "ForQuestionAnswering": "roberta-squad2",
    "ForTokenClassification": "bert-ner",
}
_FORMS = {"ggml": "whisper", "mmproj": "smolvlm"}


@dataclass(frozen=True, slots=True)
class Wish:
    source: str
    name: str | None = None
    bits: Bits | None = None
    form: str | None = None
    """`ggml` or `mmproj`, in place of the family's usual files."""


def identify(wish: Wish) -> Manifest:
    catalog = known_manifests()
    by_source = {manifest.source: manifest for manifest in sorted(catalog.values(), key=lambda m: -len(m.name))}
    manifest = catalog.get(wish.source) or by_source.get(wish.source) or _outside_catalog(wish.source, catalog)
    if wish.form:
        manifest = _in_form(manifest, wish.form, catalog)
    if wish.bits and wish.bits != manifest.bits:
        manifest = manifest.model_copy(update={"bits": wish.bits, "name": f"{manifest.name}-{wish.bits}bit"})
    name = wish.name or manifest.name
    model_folder(name)
    manifest = manifest.model_copy(update={"name": name})
    if name in catalog and catalog[name] != manifest:
        raise ModelError(f"The name {name} belongs to a model of the catalog. Give this one another with --name.")
    return manifest


def _outside_catalog(source: str, catalog: dict[str, Manifest]) -> Manifest:
    folder = Path(source).expanduser().resolve()
    if folder.is_dir():
        files = sorted(path for path in folder.iterdir() if path.is_file())
        # A checkpoint that is trained further in place must not count as exported already.
        state = repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
        source, revision, licence = str(folder), hashlib.sha256(state.encode()).hexdigest()[:16], None
        if any(fnmatch(path.name, "*det*.onnx") for path in files):
            template = catalog["pp-ocr"]
        elif (folder / "config.json").is_file():
            template = catalog[_template_name(source, (folder / "config.json").read_bytes())]
        else:
            raise ModelError(f"{folder}: there is no config.json here. Name the folder of a transformers checkpoint.")
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) and not folder.exists():
        repository = sources.describe(source)
        revision, licence = repository.revision, repository.licence
        if "config.json" not in repository.files:
            raise ModelError(f"{source}: it has no config.json. Name a transformers checkpoint.")
        template = catalog[_template_name(source, sources.read_file(source, revision, "config.json"))]
        if not any(fnmatch(file, "model*.safetensors") for file in repository.files):
            raise ModelError(f"{source}: it has no safetensors weights. Download it yourself, and name the folder.")
    else:
        raise ModelError(f"{source}: this is no folder, hub id (OWNER/MODEL) or name in `vidclue models list`.")
    name = re.sub(r"[^a-z0-9._]+", "-", Path(source).name.lower()).strip("-._")[:100] or "model"
    own = {"name": name, "source": source, "revision": revision, "licence": licence or UNKNOWN_LICENCE}
    return template.model_copy(update=own | {"download_mb": 0})


def _template_name(source: str, config_json: bytes) -> str:
    try:
        config: dict[str, Any] = dict(json.loads(config_json))
    except (ValueError, TypeError):
        raise ModelError(f"{source}: its config.json is damaged. Get the checkpoint again.") from None
    model_type = str(config.get("model_type"))
    architecture = str((config.get("architectures") or [model_type])[0])
    if model_type not in _BY_MODEL_TYPE:
        raise ModelError(
            f"{source}: the architecture {architecture} (model type {model_type}) cannot be exported. "
            f"These types can: {', '.join(_BY_MODEL_TYPE)}, and PP-OCR."
        )
    template = _BY_MODEL_TYPE[model_type]
    if template != "minilm-l6":
        return template
    return next((name for head, name in _BY_BERT_HEAD.items() if architecture.endswith(head)), template)


def _in_form(manifest: Manifest, form: str, catalog: dict[str, Manifest]) -> Manifest:
    if manifest.name.endswith(f"-{form}"):
        return manifest
    if not manifest.family.startswith(_FORMS[form]):
        raise ModelError(f"{manifest.source}: only {_FORMS[form]} models have a {form} form. Leave out --form.")
    name = f"{manifest.name}-{form}"
    template = catalog.get(name) or next(known for known in catalog.values() if known.name.endswith(f"-{form}"))
    own = manifest.model_dump(include={"source", "revision", "licence", "download_mb"})
    return template.model_copy(update=own | {"name": name})
