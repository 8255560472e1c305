import shutil

import pytest
from serving import client_of, ended_jobs

from vidclue.server.folders import Folders


@pytest.fixture
def served(tmp_path):
    (tmp_path / "served").mkdir()
    (tmp_path / "served-not").mkdir()
    (tmp_path / "served-not" / "private.mp4").write_text("a secret")
    return tmp_path / "served"


def test_a_job_outside_the_folders_is_refused_whether_or_not_it_exists(library, served):
    with client_of(library, served) as client:
        (served / "link.mp4").symlink_to(served.parent / "served-not" / "private.mp4")
        for path in ("../served-not/private.mp4", "../served-not/absent.mp4", "..", "link.mp4", library.folder):
            assert client.post("/api/jobs", json={"path": str(served / path)}).status_code == 403, path
        assert client.get("/api/jobs").json() == []


def test_with_no_folder_named_no_path_is_taken(library, sample_video):
    with client_of(library) as client:
        assert client.post("/api/jobs", json={"path": str(sample_video)}).status_code == 403


def test_links_to_outside_recordings_folders_and_subtitles_are_left_out(served, tmp_path):
    private = served.parent / "served-not"
    for name in ("good.mp4", "talk.mp4"):
        (served / name).touch()
    for name in ("link.mp4", "talk.srt"):
        (served / name).symlink_to(private / "private.mp4")
    (served / "more").symlink_to(private)
    paths, (note,) = Folders((served,), tmp_path / "uploads").confine(served)
    assert paths == [served / "good.mp4"]
    assert "3 left out" in note
    assert "private" not in note


def test_videos_outside_the_named_folders_are_not_there(library_with_sample, library, served):
    with client_of(library, served) as client:
        assert client.get("/api/videos").json() == []
        for part in ("", "/media", "/thumbnail", "/transcript", "/clip?start=0&end=1"):
            assert client.get(f"/api/videos/1{part}").status_code == 404
        assert client.delete("/api/videos/1").status_code == 404
        assert client.post("/api/search", json={"query": "satellite"}).status_code == 422
        assert client.post("/api/search", json={"query": "satellite", "video_id": 1}).status_code == 404


def test_a_folder_is_indexed_at_the_start_and_a_swapped_file_is_not_served(
    library_with_sample, library, served, sample_video
):
    video = served / "tour.mp4"
    shutil.copy(sample_video, video)
    (served / "empty.mp4").touch()
    with client_of(library, served) as client:
        (job,) = ended_jobs(client)
        assert (job["state"], job["video_ids"]) == ("failed", [1])
        assert "empty.mp4: the file is empty" in job["errors"][0]
        assert client.get("/api/videos/1/media").status_code == 200
        secret = served.parent / "served-not" / "private.mp4"
        video.unlink()
        video.symlink_to(secret)
        response = client.get("/api/videos/1/media")
        assert response.status_code in (403, 422)
        assert b"a secret" not in response.content
