"""What a programmer would write without vidclue: faster-whisper, RapidOCR, MiniLM and SmolLM2.

python usual_script.py transcribe MODELS RECORDING
python usual_script.py index MODELS VIDEO INDEX.npz
python usual_script.py ask MODELS INDEX.npz LLM.gguf QUESTIONS.jsonl

Each command imports only what it needs, since start-up is timed.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np

THREADS = len(os.sched_getaffinity(0))
CHANGED_SHARE = 0.003
"""Of the pixels. It passes every new slide, and not the movement in a webcam's inset."""
PASSAGES = 3
SYSTEM = "Answer the question in a few words from the notes. If they do not say, answer: unknown."


def spoken(models: str, recording: str) -> list[str]:
    """One passage for each window of up to 30 seconds."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(f"{models}/whisper", device="cpu", compute_type="int8", cpu_threads=THREADS)
    segments, _ = BatchedInferencePipeline(model).transcribe(recording, batch_size=8, beam_size=1)
    return [segment.text.strip() for segment in segments]


def changed_keyframes(video: str) -> Iterator[np.ndarray]:
    with av.open(video) as container:
        stream = container.streams.video[0]
        stream.codec_context.skip_frame = "NONKEY"
        last = None
        for frame in container.decode(stream):
            small = frame.to_ndarray(width=320, height=180, format="gray").astype(np.int16)
            if last is None or np.mean(np.abs(small - last) > 40) > CHANGED_SHARE:
                last = small
                yield frame.to_ndarray(format="bgr24")


def shown(video: str) -> list[str]:
    from rapidocr import RapidOCR

    ocr = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": THREADS, "Global.log_level": "error"})
    return [" ".join(lines) for image in changed_keyframes(video) if (lines := ocr(image).txts)]


def text_encoder(models: str):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(f"{models}/minilm", device="cpu")


def transcribe(models: str, recording: str) -> None:
    # CTranslate2 imports these when they are installed, which a user of faster-whisper alone would not wait for.
    sys.modules.update(torch=None, transformers=None)
    print(*spoken(models, recording), sep="\n")


def index(models: str, video: str, saved: str) -> None:
    passages = spoken(models, video) + shown(video)
    np.savez(saved, passages=passages, vectors=text_encoder(models).encode(passages))


def ask(models: str, saved: str, gguf: str, questions: str) -> None:
    from llama_cpp import Llama

    found, encoder = dict(np.load(saved)), text_encoder(models)
    with closing(Llama(gguf, n_ctx=2048, n_threads=THREADS, n_threads_batch=THREADS, verbose=False)) as llm:
        for line in Path(questions).read_text("utf-8").splitlines():
            question = json.loads(line)["question"]
            best = np.argsort(-found["vectors"] @ encoder.encode(question))[:PASSAGES]
            prompt = "\n\n".join([*found["passages"][best], f"Question: {question}"])
            messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
            reply = llm.create_chat_completion(messages, max_tokens=32, temperature=0)
            print(json.dumps({"answer": reply["choices"][0]["message"]["content"]}), flush=True)


if __name__ == "__main__":
    {"transcribe": transcribe, "index": index, "ask": ask}[sys.argv[1]](*sys.argv[2:])
