"""A real Dask scheduler and worker processes on loopback. The workers have model doubles."""

import asyncio
import os
import signal

from distributed import Scheduler, Worker
from doubled_command import forking
from model_doubles import use_doubles

from vidclue.indexing import cluster, processes
from vidclue.indexing.jobs import PartJob


def same_models(profile):
    return {profile.models.speech: "checksum"}


class LoopbackCluster:
    def __init__(self, security=None):
        self._security, self._processes = security, []
        self.scheduler, self.address = self._start(_scheduler)

    def add_worker(self, quirk=None):
        return self._start(_worker, self.address, quirk)[0]

    def close(self):
        for process in self._processes:
            process.kill()
            process.join()

    def _start(self, make, *arguments):
        ours, theirs = forking().Pipe()
        process = forking().Process(target=_serve, args=(theirs, make, self._security, *arguments), daemon=True)
        process.start()
        self._processes.append(process)
        assert ours.poll(30)
        return process, ours.recv()


def _serve(pipe, make, security, *arguments):
    async def serve():
        options = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
        secured = {"security": security, "protocol": "tls"} if security else {}
        async with make(*arguments, **options, **secured) as server:
            pipe.send(server.address)
            await server.finished()

    asyncio.run(serve())


def _scheduler(**options):
    return Scheduler(port=0, **options)


def _worker(address, quirk, **options):
    use_doubles()
    cluster.fingerprints = same_models
    if quirk:
        quirk()
    return Worker(address, nthreads=1, memory_limit=0, **options)


def dies_in_its_second_part():
    run, begun = PartJob.run, []

    def dying(job, *rest):
        begun.append(job)
        if len(begun) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return run(job, *rest)

    PartJob.run = dying


def has_other_models():
    cluster.fingerprints = lambda profile: {profile.models.speech: "another checksum"}


def lacks_the_shared_storage():
    probe = cluster.probe
    cluster.probe = lambda path: probe(path.with_name("not-mounted"))


def start_doubled_process(*arguments, start=processes._start):
    """In place of the start of a `--workers` process. The first to begin the part at 0:12 is killed."""
    use_doubles()
    run = PartJob.run

    def dying_once(job, *rest):
        mark = job.recording.path.with_name("killed")
        if job.span.start == 12 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return run(job, *rest)

    PartJob.run = dying_once
    start(*arguments)
