"""Running jobs on the workers of a Dask cluster, which read the videos from shared storage and return records."""

import socket
from concurrent.futures import Future
from contextlib import ExitStack
from functools import lru_cache, partial
from importlib.metadata import version
from threading import Lock
from typing import Any

from distributed import Client, Security, get_worker

from vidclue.catalog import find_model
from vidclue.engines import Engines
from vidclue.errors import MediaError, ModelError, VidclueError
from vidclue.indexing.cluster_address import Cluster, is_private
from vidclue.indexing.jobs import Advance, Job, PartJob, Result
from vidclue.indexing.workers import with_threads
from vidclue.media.recording import probe
from vidclue.profile import Profile

PATIENCE = 10
"""Seconds to wait for the scheduler, and then for its first worker."""
_ROLES = ("speech", "vad", "image_text", "ocr", "text", "tagger")


class ClusterError(VidclueError):
    """A scheduler that cannot be reached, or workers that cannot be used."""


class ClusterWorkers:
    """The scheduler hands the jobs of a worker that dies to the others."""

    def __init__(self, profile: Profile, cluster: Cluster) -> None:
        self._profile, self._address = profile, cluster.address
        self._expected = fingerprints(profile)
        with ExitStack() as unless_usable:
            self._client = unless_usable.enter_context(_connect(cluster))
            self.size = self._inspect_workers()
            self._closing = unless_usable.pop_all()

    def submit(self, job: Job[Result], advance: Advance) -> Future[Result]:
        try:
            size = job.recording.path.stat().st_size if isinstance(job, PartJob) else 0
        except OSError:
            size = -1  # The worker reports it.
        if self._client.status != "running":
            raise self._lost()
        remote = self._client.submit(_run, job, size, self._profile, self._expected, pure=False)
        local: Future[Result] = Future()
        remote.add_done_callback(partial(self._hand_over, local))
        return local

    def no_more_parts(self) -> None:
        """Workers keep their models loaded for the next caller."""

    def close(self) -> None:
        self._closing.close()

    def _inspect_workers(self) -> int:
        """Refuse any that is unfit, and count their threads."""
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise ClusterError(
                f"{self._address}: it has no workers. Start one with `dask worker {self._address}`."
            ) from None
        threads: dict[str, int] = self._client.nthreads()
        for worker in threads:
            if not is_private(worker):
                raise ClusterError(f"The worker {worker} is not on loopback and has no TLS. Run the cluster on tls://.")
        for worker, fault in self._client.run(_check, self._profile, self._expected, on_error="return").items():
            if isinstance(fault, VidclueError):
                raise fault
            if fault:
                raise ClusterError(
                    f"The worker {worker} cannot index ({fault}). Install this version of vidclue there."
                )
        return sum(threads.values())

    def _hand_over(self, local: Future[Any], remote: Any) -> None:
        try:
            local.set_result(remote.result())
        except Exception as error:
            local.set_exception(error if remote.status == "error" else self._lost())
        remote.release()

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"{self._address}: the scheduler went away. Run the command again; what was finished is kept."
        )


def fingerprints(profile: Profile) -> dict[str, object]:
    """All that a result depends on, beside the file and the settings."""
    names = [getattr(profile.models, role) for role in _ROLES]
    return {"vidclue": version("vidclue"), **{name: find_model(name).card.files for name in names}}


class _Client(Client):
    """Closes itself if it cannot start. Left to the garbage collector, it can hang the next client's start."""

    def start(self, **options: Any) -> None:
        with ExitStack() as unless_started:
            unless_started.callback(self.close)
            super().start(**options)  # type: ignore[no-untyped-call]
            unless_started.pop_all()


def _connect(cluster: Cluster) -> Client:
    given = {"tls_ca_file": cluster.ca_file, "tls_client_cert": cluster.cert, "tls_client_key": cluster.key}
    files = {name: str(path) for name, path in given.items() if path}
    try:
        security = Security(require_encryption=cluster.address.startswith("tls://"), **files)  # type: ignore[no-untyped-call]
        return _Client(cluster.address, security=security, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise ClusterError(
            f"{cluster.address}: cannot reach the scheduler ({cause}). Check that it runs there, and for tls://, "
            "--tls-ca-file, --tls-cert and --tls-key."
        ) from error


# What follows runs on the workers.

_loading = Lock()


def _run(job: Job[Result], size: int, profile: Profile, expected: dict[str, object]) -> Result:
    _check(profile, expected)  # Again, since a worker may join at any time.
    if isinstance(job, PartJob):
        _check_file(job, size)
    with _loading:
        engines = _engines(profile.model_dump_json(), get_worker().state.nthreads)
    return job.run(engines, lambda _: None)


@lru_cache(maxsize=1)
def _engines(profile_json: str, threads: int) -> Engines:
    """One core for each of the worker's threads, whatever the caller's own machine has."""
    return Engines(with_threads(Profile.model_validate_json(profile_json), threads), workers=threads)


def _check(profile: Profile, expected: dict[str, object]) -> None:
    try:
        own = fingerprints(profile)
    except ModelError as error:
        raise ModelError(f"A worker on {socket.gethostname()} is refused: {error}") from None
    if different := [name for name in expected if own.get(name) != expected[name]]:
        raise ModelError(
            f"A worker on {socket.gethostname()} is refused: its {', '.join(different)} differs from this machine's. "
            "Install the same vidclue there, and the same models with `vidclue models pack` and `models install`."
        )


def _check_file(job: PartJob, size: int) -> None:
    path = job.recording.path
    try:
        same = probe(path) == job.recording and path.stat().st_size == size
    except MediaError:
        same = False
    if not same:
        cause = f"a worker on {socket.gethostname()} cannot see this file, or sees another there"
        raise MediaError(path, f"{cause}. Mount the shared storage at the same path on every worker.")
