import pytest
from model_doubles import use_doubles
from stored import contents
from tone_video import WORDS, write_tone_video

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


@pytest.fixture
def videos(tmp_path):
    write_tone_video(tmp_path / "videos" / "a.mp4", WORDS)
    write_tone_video(tmp_path / "videos" / "b.mp4", WORDS[:3:-1])
    return tmp_path / "videos"


@pytest.fixture
def undisturbed(library, videos, tmp_path):
    """What a plain run makes of those videos."""
    with Library(tmp_path / "undisturbed") as other:
        other.index(videos)
    return contents(tmp_path / "undisturbed")
