"""The `vidclue` command in a process of its own, on model doubles. It is forked, so it starts at once."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from model_doubles import use_doubles

from vidclue.cli import main
from vidclue.indexing.jobs import PartJob

_PRELOADED = [
    "vidclue.cli.index",
    "vidclue.library.runner",
    "vidclue.indexing.speech",
    "vidclue.indexing.picture",
    "vidclue.indexing.structure",
    "vidclue.indexing.cluster",
    "pytest",
]


def forking():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    return context


class Child:
    """Parts from `stall_from` seconds on never finish. A write past `largest_file` bytes fails, as on a full disk."""

    def __init__(self, library_folder, *arguments, stall_from=None, largest_file=None):
        context = forking()
        self._logs = tempfile.TemporaryDirectory()
        started, self._stalled = context.Event(), context.Event()
        setup = (library_folder, Path(self._logs.name), stall_from, largest_file, started, self._stalled)
        self._process = context.Process(target=_run, args=(list(map(str, arguments)), *setup), daemon=True)
        self._process.start()
        assert started.wait(30)

    def wait_for_stall(self):
        assert self._stalled.wait(30), self.errors()

    def wait(self):
        self._process.join(60)
        return self._process.exitcode

    def stop(self, signal_number):
        with suppress(ProcessLookupError):
            if self._process.is_alive():
                os.kill(self._process.pid, signal_number)
        return self.wait()

    def output(self):
        return Path(self._logs.name, "out").read_text()

    def errors(self):
        return Path(self._logs.name, "err").read_text()


def _run(arguments, library_folder, logs, stall_from, largest_file, started, stalled):
    import resource

    use_doubles()
    os.environ["VIDCLUE_LIBRARY"] = str(library_folder)
    sys.argv[1:] = arguments
    sys.stdout, sys.stderr = (logs / "out").open("w"), (logs / "err").open("w")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    run = PartJob.run

    def stalling(job, engines, advance):
        while stall_from is not None and job.span.start >= stall_from:
            stalled.set()
            advance(0)
            time.sleep(0.01)
        return run(job, engines, advance)

    PartJob.run = stalling
    started.set()
    main()
