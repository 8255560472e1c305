"""SmolVLM: a GGUF decoder, and a vision tower for one tile, as ONNX or (option `mmproj`) as a GGUF too."""

import json
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from vidclue.engines.llama.loading import MMPROJ
from vidclue.engines.llama.tile import VISION
from vidclue_export.checks.smolvlm import QUESTION, REFERENCE
from vidclue_export.gguf_files.mmproj import write_mmproj
from vidclue_export.job import Job
from vidclue_export.quantization import quantize_weights
from vidclue_export.recipes.llama import convert_decoder
from vidclue_export.sample_frames import decode_frames, sample_jpegs
from vidclue_export.tracing import load_checkpoint, save_graph, trace

_BEFORE_IMAGE = "<fake_token_around_image><global-img>"
_AFTER_IMAGE = "<fake_token_around_image>"
_CAPTION_LENGTH = 24


class _VisionTower(torch.nn.Module):
    """Bytes in, the decoder's rows out. A whole tile needs neither a mask nor a search for its patches' positions."""

    def __init__(self, model: Any, preprocessing: dict[str, Any]) -> None:
        super().__init__()
        self.vision = model.vision_model
        self.connector = model.connector
        self.mean = 255 * torch.tensor(preprocessing["image_mean"]).view(3, 1, 1)
        self.deviation = 255 * torch.tensor(preprocessing["image_std"]).view(3, 1, 1)

    def normalise(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.float().permute(0, 3, 1, 2) - self.mean) / self.deviation

    def forward(self, pixels: torch.Tensor) -> Any:
        embeddings = self.vision.embeddings
        patches = embeddings.patch_embedding(self.normalise(pixels)).flatten(2).transpose(1, 2)
        states = self.vision.encoder(inputs_embeds=patches + embeddings.position_embedding.weight).last_hidden_state
        return self.connector(self.vision.post_layernorm(states))


def convert(job: Job) -> None:
    model = load_checkpoint(transformers.AutoModelForImageTextToText, job.source)
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.source)
    if (template := job.source / "chat_template.json").exists():
        tokenizer.chat_template = json.loads(template.read_bytes())["chat_template"]
    preprocessing = json.loads((job.source / "preprocessor_config.json").read_bytes())
    tower = _VisionTower(model.model, preprocessing)
    side = model.config.vision_config.image_size

    convert_decoder(job, model.model.text_model, model.lm_head, tokenizer, tokenizer.chat_template)

    job.step("showing the original some frames")
    jpegs = sample_jpegs(3)
    resized = (Image.fromarray(frame).resize((side, side), preprocessing["resample"]) for frame in decode_frames(jpegs))
    tiles = torch.from_numpy(np.stack([np.asarray(tile) for tile in resized]))
    rows, captions = _describe(model, tokenizer, tower.normalise(tiles))
    np.savez(job.folder / REFERENCE, *jpegs, rows=rows.astype(np.float16), captions=captions)

    job.step("converting the vision tower")
    if job.manifest.options.get("mmproj"):
        write_mmproj(job.folder / MMPROJ, job.manifest.name, model, preprocessing)
    else:
        graph = trace(tower, {"pixels": tiles[:1]}, ["rows"], {})
        # The tower is a small part of the whole, and four bits cost it far more than they save.
        save_graph(quantize_weights(graph, 16 if job.manifest.bits == 16 else 8), job.folder / VISION)
        job.write_settings(image_size=side, before_image=_BEFORE_IMAGE, after_image=_AFTER_IMAGE)


@torch.no_grad()
def _describe(model: Any, tokenizer: Any, tiles: torch.Tensor) -> tuple[Any, Any]:
    """Each tile's rows and the start of its caption, by the checkpoint's own code."""
    rows = model.model.connector(model.model.vision_model(tiles).last_hidden_state)
    turns = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": QUESTION}]}]
    chat = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    before, after = chat.split("<image>")

    def embed(text: str) -> Any:
        tokens = torch.tensor([tokenizer.encode(text, add_special_tokens=False)] * len(tiles))
        return model.get_input_embeddings()(tokens)

    prompt = torch.cat([embed(before + _BEFORE_IMAGE), rows, embed(_AFTER_IMAGE + after)], dim=1)
    step = model.model.text_model(inputs_embeds=prompt, use_cache=True)
    captions = []
    for _ in range(_CAPTION_LENGTH):
        captions.append(model.lm_head(step.last_hidden_state[:, -1:]).argmax(-1))
        step = model.model.text_model(captions[-1], cache=step.cache, use_cache=True)
    return rows.numpy(), torch.cat(captions, dim=1).numpy()
