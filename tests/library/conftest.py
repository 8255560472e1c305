import pytest
from model_doubles import use_doubles

from vidclue import Library
from vidclue.indexing.jobs import PartJob


@pytest.fixture
def library(monkeypatch):
    """An empty library on model doubles."""
    use_doubles(monkeypatch.setattr)
    with Library() as library:
        yield library


@pytest.fixture
def jobs(monkeypatch):
    """The file name, stage and start of each part that has been indexed."""
    done, run = [], PartJob.run

    def recorded(job, engines, advance):
        findings = run(job, engines, advance)
        done.append((job.recording.path.name, job.stage, job.span.start))
        return findings

    monkeypatch.setattr(PartJob, "run", recorded)
    return done
