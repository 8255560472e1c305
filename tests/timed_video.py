"""A recording whose picture and sound both tell the time."""

import av
import numpy as np

RATE = 10
BEEP = (3.0, 3.5)


def write_timed_video(path, *, video="libx264", audio="aac", origin=0, audio_from=0, skipped=(), seconds=6):
    """Each frame shows its number as binary stripes, and the sound is silent but for BEEP."""
    with av.open(str(path), "w") as file:
        picture = file.add_stream(video, RATE, width=128, height=64) if video else None
        sound = file.add_stream(audio, 48_000, layout="mono") if audio else None
        for number in range(seconds * RATE):
            time = number / RATE
            if picture and number not in skipped:
                stripes = 255 * np.unpackbits(np.uint8(number % 256)).repeat(16)
                frame = av.VideoFrame.from_ndarray(np.tile(stripes, (64, 1)), "gray")
                frame.pts = origin * RATE + number
                file.mux(picture.encode(frame))
            if sound and time >= audio_from:
                samples = np.sin(np.arange(4800) * 2 * np.pi / 48) * (0.5 if BEEP[0] <= time < BEEP[1] else 0)
                block = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
                block.sample_rate, block.pts = 48_000, (origin * RATE + number) * 4800
                file.mux(sound.encode(block))
        for stream in file.streams:
            file.mux(stream.encode(None))
    return path


def frame_numbers(path):
    with av.open(str(path)) as file:
        return [np.packbits(frame.to_ndarray(format="gray")[32, 8::16] > 127)[0] for frame in file.decode(video=0)]


def beep_of(path):
    with av.open(str(path)) as file:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    loud = np.flatnonzero(np.abs(samples) > 0.15) / 48_000
    return loud[0], loud[-1]
