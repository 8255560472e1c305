import io
import os
import shutil
import sys

import av
import pytest
from serving import client_of


def test_a_video_with_its_transcript_and_thumbnail(client, sample_video):
    (video,) = client.get("/api/videos").json()
    assert (video["video"], video["complete"], video["uploaded"]) == (str(sample_video), True, False)
    assert client.get("/api/videos/1").json()["playable"]
    said = client.get("/api/videos/1/transcript", params={"start": "0:10", "end": 14}).json()["utterances"]
    assert "Friday" in said[-1]["text"]
    assert all(line["end"] > 10 and line["start"] < 14 for line in said)
    assert client.get("/api/videos/1/thumbnail?time=40").content.startswith(b"\xff\xd8")
    assert client.get("/api/videos/99").status_code == 404


def test_media_takes_range_requests(client, sample_video):
    response = client.get("/api/videos/1/media", headers={"Range": "bytes=100-199"})
    assert response.status_code == 206
    assert response.content == sample_video.read_bytes()[100:200]
    assert client.head("/api/videos/1/media").headers["accept-ranges"] == "bytes"
    assert client.get("/api/videos/1/media", headers={"Range": "bytes=99999999-"}).status_code == 416


def test_a_clip_and_its_limit(client):
    with av.open(io.BytesIO(client.get("/api/videos/1/clip?start=7&end=8&size=160").content)) as clip:
        assert clip.duration / av.time_base == pytest.approx(1, abs=0.1)
        assert clip.streams.video[0].width == 160
    assert "limit of 300" in client.get("/api/videos/1/clip?start=0&end=301").json()["detail"]


@pytest.mark.parametrize(
    "name",
    [
        "page.html",
        pytest.param(
            b"caf\xe9.mp4", marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such names")
        ),
    ],
)
def test_a_file_is_served_as_media_whatever_its_name(library_with_sample, library, sample_video, tmp_path, name):
    library.index(shutil.copy(sample_video, tmp_path / os.fsdecode(name)))
    with client_of(library) as client:
        assert client.get("/api/videos").json()[0]["folder"] == str(tmp_path)
        assert client.get("/api/videos/1/media").headers["content-type"] == "video/mp4"


def test_forgetting_leaves_the_users_file(library_with_sample, library, sample_video):
    with client_of(library) as client:
        assert client.delete("/api/videos/1").status_code == 204
        assert client.get("/api/videos").json() == []
        assert client.get("/api/videos/1/thumbnail").status_code == 404
    assert sample_video.exists()
