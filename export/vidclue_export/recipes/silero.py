"""Silero VAD. Its package holds an ONNX file already, but imports torch, so the file is copied out."""

import shutil

import numpy as np
import torch

from vidclue.engines.vad import STEP
from vidclue.media.sound import RATE
from vidclue_export.job import Job
from vidclue_export.speech_sample import sample_speech


def convert(job: Job) -> None:
    shutil.copyfile(job.source / "data" / "silero_vad_16k_sequence.onnx", job.folder / "vad.onnx")
    job.step("running the original")
    original = torch.jit.load(job.source / "data" / "silero_vad.jit")  # type: ignore[no-untyped-call]
    samples = sample_speech()
    steps = torch.from_numpy(samples[: len(samples) // STEP * STEP].reshape(-1, STEP))
    with torch.no_grad():
        expected = [float(original(step, RATE)) for step in steps]
    np.save(job.folder / "expected.npy", np.array(expected, np.float32))
