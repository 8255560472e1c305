import gc
import multiprocessing
import socket
from contextlib import closing

import doubled_cluster
import pytest
from distributed import Security
from doubled_cluster import LoopbackCluster
from doubled_command import forking
from stored import contents

from vidclue.errors import InputError, ModelError
from vidclue.indexing import cluster, processes
from vidclue.indexing.cluster import ClusterError
from vidclue.indexing.cluster_address import Cluster

pytestmark = pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="needs POSIX")


@pytest.fixture(autouse=True)
def doubled_caller(monkeypatch):
    monkeypatch.setattr(cluster, "fingerprints", doubled_cluster.same_models)


@pytest.fixture
def loopback():
    with closing(LoopbackCluster()) as loopback:
        yield loopback


def test_two_workers_give_the_library_of_a_local_run(library, library_folder, videos, undisturbed, loopback, jobs):
    loopback.add_worker(), loopback.add_worker()

    assert len(library.index(videos, workers=Cluster(loopback.address)).indexed) == 2

    assert jobs == []
    assert contents(library_folder) == undisturbed


def test_also_when_one_is_killed_midway(library, library_folder, videos, undisturbed, loopback):
    doomed, _ = loopback.add_worker(doubled_cluster.dies_in_its_second_part), loopback.add_worker()

    assert library.index(videos, workers=Cluster(loopback.address)).failures == ()

    assert doomed.exitcode == -9
    assert contents(library_folder) == undisturbed


def test_local_processes_do_the_same(library, library_folder, videos, undisturbed, monkeypatch):
    monkeypatch.setattr(processes, "START_METHOD", forking().get_start_method())
    monkeypatch.setattr(processes, "_start", doubled_cluster.start_doubled_process)

    assert library.index(videos, workers=2).failures == ()

    assert (videos / "killed").exists()
    assert contents(library_folder) == undisturbed


def test_a_worker_with_other_models_is_refused(library, videos, loopback):
    loopback.add_worker(), loopback.add_worker(doubled_cluster.has_other_models)

    with pytest.raises(ModelError, match="refused: its whisper-base differs"):
        library.index(videos, workers=Cluster(loopback.address))
    assert library.info(videos / "a.mp4").words == 0


def test_a_worker_that_cannot_see_a_file_says_so(library, videos, loopback):
    loopback.add_worker(doubled_cluster.lacks_the_shared_storage)

    (failure,) = library.index(videos / "a.mp4", workers=Cluster(loopback.address)).failures

    assert "cannot see this file" in str(failure)


def test_a_scheduler_that_is_not_there(library, videos, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as unanswered, pytest.raises(ClusterError, match="cannot reach the scheduler"):
        unanswered.bind(("127.0.0.1", 0))
        library.index(videos, workers=Cluster(f"127.0.0.1:{unanswered.getsockname()[1]}"))


def test_a_scheduler_without_workers_or_that_goes_away(library, videos, loopback, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with pytest.raises(ClusterError, match="no workers"):
        library.index(videos, workers=Cluster(loopback.address))

    loopback.add_worker()
    with pytest.raises(ClusterError, match="went away"):
        library.index(videos, workers=Cluster(loopback.address), progress=lambda _: loopback.scheduler.kill())


def test_tls(library, videos, tmp_path):
    security = Security.temporary()
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    cert.write_text(security.tls_client_cert), key.write_text(security.tls_client_key)
    with closing(LoopbackCluster(security)) as secured:
        secured.add_worker()

        with pytest.raises(ClusterError, match="--tls-cert"):
            library.index(videos, workers=Cluster(secured.address))
        assert {found.status for found in gc.get_objects() if type(found) is cluster._Client} <= {"closed"}
        assert len(library.index(videos, workers=Cluster(secured.address, cert, cert, key)).indexed) == 2


@pytest.mark.parametrize("address", ["tcp://head.invalid:8786", "192.0.2.1:8786", "tcp://127.0.0.1.invalid:8786"])
def test_an_address_off_loopback_needs_tls(address):
    """Only the text is looked at: nothing connects."""
    with pytest.raises(InputError, match="needs TLS"):
        Cluster(address)


@pytest.mark.parametrize("address", ["", "localhost", "ws://localhost:1", "tcp://[::1", "tcp://localhost:1/x"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="not a scheduler's address"):
        Cluster(address)
