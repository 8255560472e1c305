"""Llama-style language models: one GGUF file."""

from typing import Any

import numpy as np
import torch
import transformers

from vidclue.engines.llama.loading import DECODER
from vidclue.errors import ModelError
from vidclue_export.checks.llama import REFERENCE, SAMPLE_TEXT
from vidclue_export.gguf_files import original
from vidclue_export.gguf_files.decoder import write_decoder
from vidclue_export.gguf_files.quantizing import FILE_TYPES, quantize
from vidclue_export.job import Job
from vidclue_export.tracing import load_checkpoint


def convert(job: Job) -> None:
    model = load_checkpoint(transformers.AutoModelForCausalLM, job.source, "auto")
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.source)
    convert_decoder(job, model.model, model.lm_head, tokenizer, tokenizer.chat_template)


def convert_decoder(job: Job, body: Any, head: torch.nn.Linear, tokenizer: Any, chat_template: str | None) -> None:
    name, bits = job.manifest.name, job.manifest.bits
    if bits == 32:
        raise ModelError(f"{name}: language models are exported in 16, 8 or 4 bits. Choose one of those.")
    if not chat_template:
        raise ModelError(f"{job.manifest.source}: it has no chat template. Choose the instruction-tuned model.")

    def chat(text: str) -> list[int]:
        turns = [{"role": "user", "content": text}]
        rendered = tokenizer.apply_chat_template(
            turns, chat_template=chat_template, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        return list(tokenizer.encode(rendered, add_special_tokens=False))

    job.step("writing the decoder")
    unquantized = (job.scratch if bits in FILE_TYPES else job.folder) / DECODER
    write_decoder(unquantized, name, body, head, tokenizer, chat_template)

    job.step("running the original decoder")
    tokens = chat(SAMPLE_TEXT)
    np.savez(
        job.folder / REFERENCE, text=SAMPLE_TEXT, tokens=tokens, predictions=original.predictions(body, head, tokens)
    )

    if bits in FILE_TYPES:
        job.step(f"quantizing the decoder to {bits} bits")
        importance = original.importance(body, chat(original.calibration_text())) if bits == 4 else {}
        quantize(unquantized, job.folder / DECODER, bits, importance)
