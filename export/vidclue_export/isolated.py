"""Exporting from a plain install: the export tools go into a throwaway environment, which runs this same code."""

import os
import re
import site
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from vidclue.catalog.staging import workspace
from vidclue.errors import ModelError

_INSIDE = "VIDCLUE_THROWAWAY"


def missing_tools() -> list[str]:
    """The `export` extra's pinned requirements that this environment does not meet."""
    requirements = metadata.requires("vidclue") or ()
    pins = (re.fullmatch(r"(\S+)==(\S+); extra == .export.", requirement) for requirement in requirements)
    return [f"{pin[1]}=={pin[2]}" for pin in pins if pin and _installed_version(pin[1]) != pin[2]]


def _installed_version(package: str) -> str | None:
    try:
        return metadata.version(package).partition("+")[0]
    except metadata.PackageNotFoundError:
        return None


def run_with_tools(arguments: Sequence[str], tell: Callable[[str], None]) -> int:
    """Run `vidclue ARGUMENTS` where the export tools are installed, and return its exit status."""
    if os.environ.get(_INSIDE):
        raise ModelError(f"pip did not install {', '.join(missing_tools())}. Install vidclue with its `export` extra.")
    tell(
        "Installing the export tools in a temporary environment: about 0.3 GB, "
        "or 3 GB on Linux if pip takes torch's CUDA build."
    )
    with workspace(".tools") as folder:
        python = make_environment(folder)
        install = [python, "-m", "pip", "install", "--no-cache-dir", "--no-compile", "--no-warn-conflicts"]
        # On the models' disk, since a temporary folder in memory may be too small for torch.
        environment = os.environ | {"TMPDIR": str(folder), "PIP_USER": "0", _INSIDE: "1"}
        if subprocess.run([*install, *missing_tools()], stdout=sys.stderr.fileno(), env=environment).returncode:
            raise ModelError(
                "pip could not install the export tools: see its message above. "
                "On a machine with no network, use `vidclue models install BUNDLE`."
            )
        return subprocess.run([python, "-P", "-m", "vidclue", *arguments], env=environment).returncode


def make_environment(folder: Path) -> str:
    """A virtual environment that also sees this one's packages, so that nothing is fetched or compiled twice."""
    builder = venv.EnvBuilder(with_pip=True, symlinks=os.name != "nt")
    try:
        builder.create(folder)
    except subprocess.CalledProcessError:
        raise ModelError(
            "This Python cannot make a virtual environment. Install its venv package, or vidclue's `export` extra."
        ) from None
    ours = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "vidclue-host.pth").write_text("".join(f"import site; site.addsitedir({path!a})\n" for path in ours))
    return str(builder.ensure_directories(folder).env_exe)
