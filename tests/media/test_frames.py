"""Models and thumbnails get an upright picture of the right shape, in sane colours."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from painted_video import COLOURS, cuts_of, scene_of, scenes, thumbnail_of, watched, write_video

from vidclue.errors import InputError, ModelError
from vidclue.media.acceleration import accelerator, is_present
from vidclue.media.frames import frame_at, read_image


def pictures(path, time=0.5):
    """The same moment through both doors."""
    return frame_at(path, time, 512), thumbnail_of(next(f for f in watched(path).frames if f.end > time))


def corners(time):
    image = np.zeros((96, 160, 3), np.uint8)
    image[:48, :80], image[:48, 80:], image[48:, :80] = COLOURS[:3]
    return image


def assert_alike(image, expected):
    assert image.shape == expected.shape
    assert np.abs(image.astype(int) - expected).mean() < 8


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_rotation_and_mirroring(tmp_path, quarters, mirrored):
    def turn(stream):
        stream.set_display_rotation(90 * quarters, hflip=mirrored)

    turned = np.rot90(corners(0), quarters)
    for image in pictures(write_video(tmp_path / "a.mp4", corners, 1, setup=turn)):
        assert_alike(image, turned[:, ::-1] if mirrored else turned)


def test_pixels_that_are_not_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    for image in pictures(write_video(tmp_path / "a.mp4", corners, 1, setup=widen)):
        assert_alike(image, cv2.resize(corners(0), (240, 96)))


def test_interlacing_leaves_no_combs(tmp_path):
    def fields(time):
        image = np.zeros((96, 160, 3), np.uint8)
        image[::2, 20:60] = image[1::2, 100:140] = 255
        return image

    for image in pictures(write_video(tmp_path / "a.ts", fields, 1, **{"x264-params": "tff=1"})):
        assert image.shape == (96, 160, 3)
        assert np.abs(np.diff(image.astype(int), axis=0)).mean() < 2
        assert image[:, 30:50].mean() > 230


@pytest.mark.parametrize(("transfer", "white", "grey"), [(16, 0.58, 0.42), (18, 0.75, 0.43)], ids=["PQ", "HLG"])
def test_hdr_is_brought_to_an_ordinary_screen(tmp_path, transfer, white, grey):
    """Paper white, an 18% grey card and a red, at the signal levels that ITU-R BT.2100 gives them."""

    def cards(time):
        levels = np.array([[(white,) * 3, (grey,) * 3, (white * 0.9, grey * 0.85, grey * 0.6)]])
        return (255 * levels).astype(np.uint8).repeat(64, axis=0).repeat(64, axis=1)

    def tag(stream):
        stream.pix_fmt = "yuv420p10le"
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    for image in pictures(write_video(tmp_path / "a.mkv", cards, 1, setup=tag)):
        paper, card, red = image[32, 32::64].astype(int)
        assert paper.min() > 215
        assert 95 < card.min() <= card.max() < 135
        assert red[0] > 180 > 100 > red[1:].max()


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx265", {"preset": "ultrafast", "x265-params": "keyint=20:log-level=none"}),
        ("a.mp4", "libsvtav1", {"preset": 12, "g": 20}),
        ("a.webm", "libvpx-vp9", {"deadline": "realtime", "cpu-used": 8, "g": 20}),
        ("a.avi", "mpeg4", {"bf": 2}),
        ("a.avi", "libx264", {"g": 20}),
        ("a.mpg", "mpeg2video", {"bf": 2}),
        ("a.flv", "libx264", {"g": 20}),
        ("a.wmv", "wmv2", {}),
        ("a.mkv", "ffv1", {"g": 1}),
        ("a.h264", "libx264", {"g": 20}),
        ("a.mkv", "libx264", {"preset": "medium", "x264-params": "open-gop=1:keyint=22:scenecut=0"}),
    ],
)
def test_codecs_and_containers(tmp_path, name, codec, options):
    path = write_video(tmp_path / name, scenes, 9, rate=25, codec=codec, **options)
    assert [scene_of(frame_at(path, time, 160)) for time in (0, 2.7, 3.3, 8.9)] == [0, 0, 1, 2]
    found = watched(path, edges=[4.5])
    assert cuts_of(found) == pytest.approx([0, 3, 6], abs=0.5)
    assert found.gaps == ()


def test_a_change_of_size_midway(tmp_path):
    first = write_video(tmp_path / "1.ts", scenes, 3)
    second = write_video(tmp_path / "2.ts", lambda time: scenes(time + 3, (192, 256)), 3, offset=3)
    path = tmp_path / "a.ts"
    path.write_bytes(first.read_bytes() + second.read_bytes())
    assert [(image.shape, scene_of(image)) for image in pictures(path, 1)] == [((96, 160, 3), 0)] * 2
    assert [(image.shape, scene_of(image)) for image in pictures(path, 5)] == [((256, 192, 3), 1)] * 2


def test_a_very_large_picture_keeps_its_shape(tmp_path):
    large = cv2.resize(corners(0), (3200, 1920), interpolation=cv2.INTER_NEAREST)
    for image in pictures(write_video(tmp_path / "a.mp4", lambda time: large, 0.2, preset="ultrafast"), 0):
        assert_alike(image, cv2.resize(large, (512, 307)))


def test_images_are_read_from_files_and_from_bytes(tmp_path):
    path = tmp_path / "é.png"
    path.write_bytes(cv2.imencode(".png", corners(0)[..., ::-1])[1].tobytes())
    assert np.array_equal(read_image(path), corners(0))
    assert np.array_equal(read_image(path.read_bytes()), corners(0))
    for source in (b"", b"no image", tmp_path / "gone.png"):
        with pytest.raises(InputError):
            read_image(source)


def test_a_decoder_that_is_named_and_missing_is_an_error(tmp_path):
    missing = next(device for device in ("videotoolbox", "d3d11va") if not is_present(device))
    path = write_video(tmp_path / "a.mp4", scenes, 1)
    with pytest.raises(ModelError, match=f"no {missing} device"):
        watched(path, f"picture.decoder={missing}")
    assert accelerator("cpu") is None
    assert watched(path, "picture.decoder=auto") == watched(path, "picture.decoder=cpu")


def test_pictures_in_a_devices_own_layout_are_watched_alike(tmp_path):
    def interleave(stream):
        stream.pix_fmt = "nv12"

    path = write_video(tmp_path / "a.nut", scenes, 6, codec="rawvideo", setup=interleave)
    with av.open(path) as container:
        assert next(container.decode(video=0)).format.name == "nv12"
    assert cuts_of(watched(path)) == pytest.approx([0, 3], abs=0.5)
