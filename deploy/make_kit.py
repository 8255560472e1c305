"""Make one file that installs vidclue and a profile's models on a machine with no network and no compiler."""

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

import install
from build_wheels import build_wheels


def make_kit(folder: Path, profile: str) -> Path:
    name = f"vidclue-kit-{version('vidclue')}-{Path(profile).stem}-{install.system()}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as work:
        kit = Path(work, name)
        build_wheels(kit / install.WHEELS)
        vidclue = install.program(Path(sys.prefix), "vidclue")
        if subprocess.run([vidclue, "--profile", profile, "models", "pack", kit / install.BUNDLE]).returncode:
            sys.exit(1)
        wheels = {wheel.name: install.checksum(wheel) for wheel in sorted((kit / install.WHEELS).iterdir())}
        contents = {"system": install.system(), "profile": profile, "wheels": wheels}
        (kit / install.CONTENTS).write_text(json.dumps(contents, indent=1), encoding="utf-8")

        unfinished = Path(work, f"{name}.tar")
        with tarfile.open(unfinished, "w") as archive:
            archive.add(install.__file__, f"{name}/install.py")
            archive.add(kit, name)
        return unfinished.replace(folder / unfinished.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--profile", default="default")
    arguments = parser.parse_args()
    made = make_kit(arguments.folder, arguments.profile)
    print(f"Made {made} ({made.stat().st_size / 1e9:.1f} GB). On the other machine:")
    print(f"  tar xf {made.name} && python3 {made.stem}/install.py")
