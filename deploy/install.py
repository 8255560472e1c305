"""Install or upgrade vidclue from this kit. It needs Python and nothing else: no network, compiler or pip."""

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CONTENTS = "kit.json"
WHEELS = "wheels"
BUNDLE = "models.tar"
_WINDOWS = os.name == "nt"
_RELEASE = "vidclue-release-"


def system() -> str:
    """What the wheels of a kit are tied to."""
    return f"{sys.platform}-{platform.machine().lower()}-py{sys.version_info.major}.{sys.version_info.minor}"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if _WINDOWS else environment / "bin" / name


def install(kit: Path, prefix: Path) -> None:
    """The new release is built beside the old one, which stays in use until the new one is complete."""
    contents = json.loads((kit / CONTENTS).read_bytes())
    if contents["system"] != system():
        sys.exit(f"This kit is for {contents['system']}, not {system()}. Use that Python, or make a kit for this one.")
    wheels = [kit / WHEELS / name for name in contents["wheels"]]
    for wheel in wheels:
        if not wheel.is_file() or checksum(wheel) != contents["wheels"][wheel.name]:
            sys.exit(f"{wheel} is missing or damaged, so nothing was changed. Copy and unpack the kit again.")

    releases = prefix / "lib" / "vidclue"
    releases.mkdir(parents=True, exist_ok=True)
    older = list(releases.glob(f"{_RELEASE}*"))
    release = Path(tempfile.mkdtemp(prefix=_RELEASE, dir=releases))
    try:
        _build_release(release, wheels, kit / BUNDLE)
        command = _link(program(release, "vidclue"), prefix / "bin")
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise
    for folder in older:
        shutil.rmtree(folder, ignore_errors=True)
    option = "" if contents["profile"] == "default" else f" --profile {contents['profile']}"
    print(f"Installed. Try: {command}{option} doctor")


def _build_release(release: Path, wheels: list[Path], bundle: Path) -> None:
    release.chmod(0o755)
    venv.create(release, symlinks=not _WINDOWS)
    python = program(release, "python")
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-")) / "pip"
    _step(
        "Installing the program", python, "-I", pip, "--isolated", "install", "-q", "--no-index", "--no-deps", *wheels
    )
    _step("Checking that it runs on this system", python, "-I", "-c", "import av, cv2, llama_cpp")
    _step("Installing the models", program(release, "vidclue"), "models", "install", bundle)


def _step(title: str, *command: str | Path) -> None:
    print(f"{title}...", flush=True)
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"{title} failed, for the reason above. What was installed before is unchanged.")


def _link(target: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    staged = target.with_name("launcher")
    if _WINDOWS:
        staged.write_text(f'@"{target}" %*\n', encoding="oem")
    else:
        staged.symlink_to(target)
    return staged.replace(folder / ("vidclue.cmd" if _WINDOWS else "vidclue"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=Path.home() / ".local", help="it goes in bin/ and lib/ here")
    try:
        install(Path(__file__).resolve().parent, parser.parse_args().prefix.expanduser().resolve())
    except OSError as error:
        sys.exit(
            f"{error.filename}: {error.strerror}. Check the space and permissions there, or give another --prefix."
        )
