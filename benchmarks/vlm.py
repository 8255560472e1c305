"""Seconds for the VLM to choose an option about one new frame: vidclue, then llama-cpp-python's own image handler.

    vidclue models pull smolvlm2-500m smolvlm2-500m-mmproj
    python benchmarks/vlm.py

Both run the same decoder on the same threads, and are timed after loading. It prints one line of JSON.
"""

import base64
import json
import shutil
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import gguf

from vidclue.catalog import find_model
from vidclue.engines import Engines
from vidclue.engines.hardware import usable_cores
from vidclue.engines.roles import Prompt
from vidclue.folders import shipped_folder
from vidclue.media.frames import frame_at
from vidclue.profile import load_profile

QUESTION = "What is shown?\nA. A rocket\nB. A cup of coffee\nC. A cat\nAnswer with the letter."
PUBLISHED_ENLARGEMENT = 2048


def time_vidclue(frames):
    seconds = []
    with closing(Engines(load_profile())) as engines:
        for frame in frames:
            began = time.perf_counter()
            engines.vlm.choose(Prompt(QUESTION, images=(frame,), lead="Answer: "), ["A", "B", "C"])
            seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:])


def time_handler(frame, folder):
    from llama_cpp import Llama
    from llama_cpp.llama_chat_format import MTMDChatHandler

    model = find_model("smolvlm2-500m-mmproj")
    # llama.cpp's own converter keeps the checkpoint's enlargement, which vidclue's export turns off.
    mmproj = shutil.copyfile(model.path("mmproj.gguf"), folder / "mmproj.gguf")
    size = gguf.GGUFReader(mmproj, "r+").fields["clip.vision.preproc_image_size"]
    size.parts[size.data[0]][0] = PUBLISHED_ENLARGEMENT

    jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))[1]
    picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
    handler = MTMDChatHandler(str(mmproj), verbose=False)
    options = {"n_ctx": 2048, "n_threads": usable_cores(), "n_threads_batch": usable_cores(), "verbose": False}
    with closing(Llama(str(model.path("decoder.gguf")), chat_handler=handler, **options)) as llama:
        llama.create_chat_completion([{"role": "user", "content": "Hello"}], max_tokens=1)
        began = time.perf_counter()
        llama.create_chat_completion(
            [{"role": "user", "content": [picture, {"type": "text", "text": QUESTION}]}], max_tokens=1
        )
        return time.perf_counter() - began


if __name__ == "__main__":
    frames = [frame_at(shipped_folder("samples") / "tour.mp4", second, 960) for second in (2, 10, 20, 28, 35, 42)]
    ours = time_vidclue(frames)
    with tempfile.TemporaryDirectory() as scratch:
        theirs = time_handler(frames[-1], Path(scratch))
    print(json.dumps({"vidclue_s": round(ours, 2), "handler_s": round(theirs, 1), "ratio": round(theirs / ours)}))
