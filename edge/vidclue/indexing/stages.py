"""The stages of indexing, and the settings that each one's result depends on."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from vidclue.profile import Profile

Stage = Literal["speech", "picture"]
"""A stage that reads the file, part by part. `structure` then derives the rest from what they found."""
Redo = Literal[Stage, "structure"]
STAGES: tuple[Redo, ...] = ("speech", "picture", "structure")

_DEPENDS_ON: dict[Redo, dict[str, set[str] | bool]] = {
    "speech": {"models": {"speech", "vad"}, "speech": True},
    "picture": {"models": {"image_text", "ocr"}, "picture": True},
    "structure": {
        "models": {"text", "tagger"},
        "method": {"cut_below", "shortest_segment", "longest_segment", "extractor"},
    },
}


def settings(stage: Redo, profile: Profile) -> str:
    """As JSON, by the names that `--set` takes. Equal settings give equal text."""
    tables = profile.model_dump(mode="json", include=_DEPENDS_ON[stage], exclude={"picture": {"decoder"}})
    return json.dumps(
        {f"{name}.{key}": v for name, table in tables.items() for key, v in table.items()}, sort_keys=True
    )


def differences(recorded: str, wanted: str) -> list[str]:
    """The recorded settings that are not as wanted, each as `name=value`."""
    old, new = json.loads(recorded), json.loads(wanted)
    return [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in old.items() if new.get(name) != value]


def image_encoder(picture_settings: str) -> str:
    return str(json.loads(picture_settings)["models.image_text"])
