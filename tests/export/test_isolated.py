import subprocess
from importlib import metadata

import numpy as np

from vidclue_export import isolated


def test_only_unmet_pins_of_the_export_extra_are_missing(monkeypatch):
    requirements = [
        "click==0.1",
        "pytest==0.1; extra == 'dev'",
        f"numpy=={np.__version__}; extra == 'export'",
        "scipy==0.1; extra == 'export'",
        "not-installed==1.0; extra == 'export'",
    ]
    monkeypatch.setattr(metadata, "requires", lambda _: requirements)
    assert isolated.missing_tools() == ["scipy==0.1", "not-installed==1.0"]


def test_the_throwaway_environment_has_its_own_pip_and_runs_this_vidclue(tmp_path):
    python = isolated.make_environment(tmp_path)
    script = "import pip, vidclue_export.isolated as ours; print(pip.__file__, ours.__file__, sep='\\n')"
    pip, ours = subprocess.check_output([python, "-P", "-c", script], text=True).splitlines()
    assert pip.startswith(str(tmp_path))
    assert ours == isolated.__file__
