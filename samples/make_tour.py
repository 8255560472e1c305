"""Make tour.mp4 and tour.txt from the script in tour.json.

pip install av pillow piper-tts scikit-image
python samples/make_tour.py en_US-ljspeech-medium.onnx
"""

import json
import sys
import textwrap
from pathlib import Path
from typing import Any

import av
import numpy as np
import skimage
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps
from piper import PiperVoice

HERE = Path(__file__).parent
SIZE = (960, 540)
FRAME_RATE = 15
PAUSE = 0.4
ZOOM_PER_SECOND = 0.006


def slide(blocks: list[str]) -> Image.Image:
    image = Image.new("RGB", SIZE, "#f7f5ef")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, SIZE[0], 130), fill="#16324f")
    draw.text((60, 38), blocks[0], fill="white", font=ImageFont.load_default(50))
    top = 190
    for block in blocks[1:]:
        for row in textwrap.wrap(block, 50):
            draw.text((60, top), row, fill="#1c1c1c", font=ImageFont.load_default(34))
            top += 44
        top += 40
    return image


def pictures(scene: dict[str, Any]) -> list[Image.Image]:
    count = (scene["end"] - scene["start"]) * FRAME_RATE
    if "screen" in scene:
        return [slide(scene["screen"])] * count
    photo = ImageOps.fit(Image.open(Path(skimage.data_dir, scene["photo"])).convert("RGB"), SIZE, centering=(0.5, 0.3))
    width, height = SIZE
    margins = np.arange(count) / FRAME_RATE * ZOOM_PER_SECOND
    return [photo.resize(SIZE, box=(width * m, height * m, width * (1 - m), height * (1 - m))) for m in margins]


def narration(scene: dict[str, Any], voice: PiperVoice) -> NDArray[np.float32]:
    rate = voice.config.sample_rate
    pause = np.zeros(round(PAUSE * rate), np.float32)
    speech = np.concatenate([x for said in voice.synthesize(scene["speech"]) for x in (pause, said.audio_float_array)])
    spare = (scene["end"] - scene["start"]) * rate - len(speech)
    if spare < 0:
        sys.exit(f"The narration of '{scene['name']}' is {-spare / rate:.1f} s too long.")
    return np.pad(speech * 0.8, (0, spare))


def main() -> None:
    scenes = json.loads((HERE / "tour.json").read_text(encoding="utf-8"))["scenes"]
    voice = PiperVoice.load(sys.argv[1])
    samples = np.concatenate([narration(scene, voice) for scene in scenes])
    with av.open(HERE / "tour.mp4", "w", options={"movflags": "faststart"}) as container:
        video = container.add_stream("libx264", FRAME_RATE, {"crf": "25", "g": "75"}, width=SIZE[0], height=SIZE[1])
        audio = container.add_stream("aac", voice.config.sample_rate, layout="mono", bit_rate=56_000)
        sound = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        sound.sample_rate, sound.pts = voice.config.sample_rate, 0
        container.mux([*audio.encode(sound), *audio.encode()])
        for scene in scenes:
            for picture in pictures(scene):
                container.mux(video.encode(av.VideoFrame.from_image(picture)))
        container.mux(video.encode())
    (HERE / "tour.txt").write_text("".join(scene["speech"] + "\n" for scene in scenes), encoding="utf-8")


if __name__ == "__main__":
    main()
