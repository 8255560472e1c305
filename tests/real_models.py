"""Real models for tests."""

import subprocess
import sys

from vidclue.catalog import installed_names
from vidclue.profile import load_profile


def require_models(*names):
    """Pull any of these models that is not installed. With no names, those of the default profile."""
    wanted = names or load_profile().models.model_dump().values()
    if missing := [name for name in wanted if name not in installed_names()]:
        pull = "from vidclue.cli import main; main()"
        subprocess.run([sys.executable, "-c", pull, "models", "pull", *missing], check=True)
