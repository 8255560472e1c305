"""The notices that have to travel with models."""

from collections.abc import Iterable
from pathlib import Path

from vidclue.catalog.manifest import Manifest
from vidclue.folders import shipped_folder

UNKNOWN_LICENCE = "NOASSERTION"


def licence_notices(manifests: Iterable[Manifest]) -> str:
    """Markdown that credits each model's makers, followed by the terms of each licence."""
    lines = [
        "# Licences",
        "",
        "Each model is a converted and quantized copy of its source, under the same licence.",
        "",
    ]
    licences = set()
    for manifest in manifests:
        licence = "no stated licence" if manifest.licence == UNKNOWN_LICENCE else manifest.licence
        lines.append(f"- {manifest.name}: {licence}, from {_origin(manifest)}")
        licences.add(manifest.licence.lower())
    for terms in sorted((shipped_folder("models") / "licences").glob("*.txt")):
        if terms.stem.lower() in licences:
            lines += ["", f"## {terms.stem}", "", terms.read_text(encoding="utf-8")]
    return "\n".join(lines) + "\n"


def _origin(manifest: Manifest) -> str:
    if package := manifest.package:
        return f"the Python package {package}"
    if manifest.on_hub:
        return f"https://huggingface.co/{manifest.source} at revision {manifest.revision}"
    return f"the folder {Path(manifest.source).name}"
