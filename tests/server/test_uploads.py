import pytest
from serving import client_of, ended_jobs

from vidclue.server import uploads


def upload(client, name, content):
    return client.post("/api/uploads", params={"name": name}, content=content)


def test_an_upload_keeps_its_name_and_goes_when_it_is_forgotten(library_with_sample, library, sample_video):
    with client_of(library) as client:
        assert upload(client, "講義 100%.mp4", sample_video.read_bytes()).status_code == 202
        assert [job["state"] for job in ended_jobs(client)] == ["done"]
        (video,) = client.get("/api/videos").json()
        assert (video["name"], video["uploaded"]) == ("講義 100%.mp4", True)
        assert client.get("/api/videos/1/media").content == sample_video.read_bytes()
        client.delete("/api/videos/1")
        assert client.get("/api/jobs").json() == []
    assert not any(library.uploads.iterdir())


def test_an_upload_cancelled_before_it_is_indexed_leaves_no_copy(library, sample_video):
    with client_of(library) as client:
        job = upload(client, "tour.mp4", sample_video.read_bytes()).json()
        client.delete(f"/api/jobs/{job['id']}")
        assert client.get(f"/api/jobs/{job['id']}").json()["state"] == "cancelled"
    assert bool(library.videos()) == any(library.uploads.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("notes.txt", b"not a video", 422, "notes.txt: not a video"),
        ("empty.mp4", b"", 422, "empty.mp4: the file is empty"),
        ("../up.mp4", b"x", 422, "without a folder"),
        ("..", b"x", 422, "without a folder"),
        ("nul\0.mp4", b"x", 422, "name"),
        ("é" * 200, b"x", 422, "255 bytes"),
        ("stated.mp4", b"x" * 101, 413, "limit"),
        ("chunked.mp4", [b"x" * 60] * 2, 413, "limit"),
    ],
    ids=range(8),
)
def test_a_bad_upload_is_refused_and_nothing_stays(library, name, content, status, cause):
    with client_of(library, largest_upload=100) as client:
        response = upload(client, name, content)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not any(library.uploads.iterdir())


def test_uploads_leave_room_on_the_disk(library, monkeypatch):
    monkeypatch.setattr(uploads, "KEPT_FREE", 10**18)
    with client_of(library) as client:
        assert "no room" in upload(client, "a.mp4", b"x").json()["detail"]
