"""Real commands on real models, watched with strace in a network namespace of their own."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from real_models import require_models
from stored import every_byte

from vidclue.folders import models_folder

_ISOLATED = ["unshare", "--map-root-user", "--net"]
_WATCHED = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket,connect,sendto,sendmmsg,open,openat", "-o"]
_NETWORK = re.compile(r"AF_INET|/etc/resolv\.conf|/etc/hosts|nscd/hosts|systemd/resolve")


@pytest.fixture
def traced(tmp_path):
    """Runs Python with a fresh home, and none of the variables by which CI or this process turn telemetry off."""
    log, home = tmp_path / "strace.log", tmp_path / "home"
    if (
        not all(map(shutil.which, ("unshare", "strace")))
        or subprocess.run([*_ISOLATED, *_WATCHED, log, "true"]).returncode
    ):
        pytest.skip("needs strace and network namespaces")
    home.mkdir()
    environment = {"PATH": os.defpath, "HOME": str(home), "VIDCLUE_MODELS": str(models_folder())}

    def run(*arguments, status=0, typed=""):
        command = [shutil.which(_ISOLATED[0]), *_ISOLATED[1:], shutil.which(_WATCHED[0]), *_WATCHED[1:], log]
        done = subprocess.run(
            [*command, sys.executable, *arguments],
            env=environment,
            cwd=tmp_path,
            input=typed,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout, log.read_text(errors="replace")

    return run


def test_the_watch_would_see_a_connection(traced):
    _, calls = traced("-c", "import socket; socket.socket().close()")

    assert _NETWORK.search(calls)


def test_no_command_touches_the_network_and_forget_leaves_nothing_at_home(traced, sample_video, tmp_path):
    require_models()
    shutil.copy(sample_video, tmp_path / "whistleblower.mp4")
    commands = [
        "index whistleblower.mp4",
        "ask 'Why was the launch delayed?'",
        "ask 'What animal is shown at 0:42?' --option cat --option dog",
        "search 'a rocket'",
        "transcript whistleblower.mp4",
        "activity",
        "clip whistleblower.mp4 --from 1 --to 2 --output clip.mp4",
        "info whistleblower.mp4",
        "list",
        "models list",
        "forget whistleblower.mp4",
    ]
    each = f"for command in {list(map(shlex.split, commands))}: assert not cli(command, standalone_mode=False)"
    script = f"from vidclue.cli import cli\n{each}"

    output, calls = traced("-c", script)

    assert "wind" in output
    assert [line for line in calls.splitlines() if _NETWORK.search(line)] == []
    assert not re.search(rb"(?i)whistleblower|canteen|okafor", every_byte(tmp_path / "home"))


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nhttp://127.0.0.1:9/a.ts\n#EXTINF:9,\nprivate.mp4\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile private.mp4\n",
    ],
    ids=["hls", "concat"],
)
def test_a_playlist_posing_as_a_video_opens_nothing(traced, sample_video, tmp_path, playlist):
    shutil.copy(sample_video, tmp_path / "private.mp4")
    for name in ("posing.mp4", "posing.m3u8"):
        (tmp_path / name).write_text(playlist)

    _, calls = traced("-m", "vidclue", "index", "posing.mp4", "posing.m3u8", status=1)

    assert "posing.mp4" in calls
    assert "private.mp4" not in calls
    assert not _NETWORK.search(calls)
