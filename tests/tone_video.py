"""Tiny videos in which every three seconds have a colour of their own, and a tone that stands for a word."""

import av
import numpy as np

WORDS = ("walrus", "quince", "zeppelin", "marmot", "fjord", "kumquat", "ocelot", "tundra")
SCENE = 3
RATE = 16000
_FPS = 2


def pitch_of(word):
    return 400 + 200 * WORDS.index(word)


def write_tone_video(path, words=WORDS[:2], *, sound=True, picture=True, shade=0, created=None):
    """The same arguments give the same bytes. Another `shade` gives another file with the same words."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        if created:
            container.metadata["creation_time"] = created
        video = container.add_stream("libx264", _FPS, {"preset": "ultrafast", "threads": "1"}) if picture else None
        audio = container.add_stream("alac", RATE, layout="mono") if sound else None
        if video:
            video.width, video.height, video.gop_size = 96, 64, 4
        for scene, word in enumerate(words):
            if video:
                blocks = np.random.default_rng([scene, WORDS.index(word), shade]).integers(0, 256, (4, 6, 3), np.uint8)
                for tick in range(SCENE * _FPS):
                    frame = av.VideoFrame.from_ndarray(blocks.repeat(16, 0).repeat(16, 1))
                    frame.pts = scene * SCENE * _FPS + tick
                    container.mux(video.encode(frame))
            if audio:
                seconds = np.arange(SCENE * RATE) / RATE
                tone = np.sin(2 * np.pi * pitch_of(word) * seconds) * (abs(seconds - 1.5) < 0.4) * (9000 + shade)
                frame = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], "s16", "mono")
                frame.sample_rate, frame.pts = RATE, scene * SCENE * RATE
                container.mux(audio.encode(frame))
        for stream in filter(None, (video, audio)):
            container.mux(stream.encode(None))
    return path
