"""What a recipe is given."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vidclue.catalog import Manifest
from vidclue.catalog.model import SETTINGS


@dataclass(frozen=True, slots=True)
class Job:
    manifest: Manifest
    source: Path
    """The folder of the checkpoint, or of the package that holds it. Read-only."""
    folder: Path
    """Every file written here becomes part of the model. No subfolders."""
    scratch: Path
    """For files on the way. It is removed afterwards."""
    step: Callable[[str], None]
    """Tells the user what is being done."""

    def write_settings(self, **settings: object) -> None:
        """Store what the engine needs to know. It gets them from `Model.settings`."""
        (self.folder / SETTINGS).write_text(json.dumps(settings, indent=1), encoding="utf-8")
