"""The kit's installer, with a stand-in for the program's wheel."""

import ensurepip
import json
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "deploy" / "install.py"
INSTALLER = runpy.run_path(str(SCRIPT))


def make_kit(folder, release, status=0, system=None):
    pip = next((Path(ensurepip.__file__).parent / "_bundled").glob("pip-*.whl"), None)
    if not pip:
        pytest.skip("this Python has no wheel of pip")
    wheels = folder / "wheels"
    wheels.mkdir(parents=True)
    shutil.copy(pip, wheels)
    shutil.copy(SCRIPT, folder)
    files = {
        "vidclue.py": f"def main():\n    print('release {release}')\n    return {status}\n",
        **dict.fromkeys(("av.py", "cv2.py", "llama_cpp.py", "vidclue-1.dist-info/RECORD"), ""),
        "vidclue-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: vidclue\nVersion: 1\n",
        "vidclue-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "vidclue-1.dist-info/entry_points.txt": "[console_scripts]\nvidclue = vidclue:main\n",
    }
    with zipfile.ZipFile(wheels / "vidclue-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    checksums = {path.name: INSTALLER["checksum"](path) for path in wheels.iterdir()}
    contents = {"system": system or INSTALLER["system"](), "profile": "default", "wheels": checksums}
    (folder / "kit.json").write_text(json.dumps(contents))
    return folder


def install(kit, prefix):
    return subprocess.run([sys.executable, kit / "install.py", "--prefix", prefix], capture_output=True, text=True)


def test_an_upgrade_replaces_the_program_only_if_it_succeeds(tmp_path):
    prefix = tmp_path / "my programs"
    for release, status, in_use in ((1, 0, 1), (2, 1, 1), (3, 0, 3)):
        assert install(make_kit(tmp_path / str(release), release, status), prefix).returncode == status
        (command,) = (prefix / "bin").iterdir()
        assert subprocess.check_output([command], text=True) == f"release {in_use}\n"
        assert len(list((prefix / "lib" / "vidclue").iterdir())) == 1


def test_a_damaged_kit_changes_nothing(tmp_path):
    kit = make_kit(tmp_path / "kit", 1)
    (kit / "wheels" / "vidclue-1-py3-none-any.whl").write_bytes(b"cut")
    assert "damaged" in install(kit, tmp_path / "prefix").stderr
    assert not (tmp_path / "prefix").exists()


def test_a_kit_for_another_system_is_refused(tmp_path):
    assert "is for plan9" in install(make_kit(tmp_path / "kit", 1, system="plan9"), tmp_path / "prefix").stderr
