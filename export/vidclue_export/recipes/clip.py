"""CLIP and SigLIP: an image tower and a text tower."""

import json
import shutil
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image, ImageOps

from vidclue_export.job import Job
from vidclue_export.quantization import quantize_embedder
from vidclue_export.sample_frames import decode_frames, sample_jpegs
from vidclue_export.sample_texts import SCENES
from vidclue_export.tracing import load_checkpoint, load_tokenizer, save_graph, save_tokenizer, trace

_CLIP_BIAS = -27.0
"""CLIP is trained without one. This puts an even chance at a cosine of 0.27, where its matches begin."""


class _ImageTower(torch.nn.Module):
    """Takes bytes in the order that decoders give them, so the engine need only resize."""

    def __init__(self, model: Any, preprocessing: dict[str, Any]) -> None:
        super().__init__()
        self.model = model
        self.mean = 255 * torch.tensor(preprocessing["image_mean"]).view(3, 1, 1)
        self.deviation = 255 * torch.tensor(preprocessing["image_std"]).view(3, 1, 1)

    def forward(self, pixels: torch.Tensor) -> Any:
        normalised = (pixels.float().permute(0, 3, 1, 2) - self.mean) / self.deviation
        return self.model.get_image_features(pixel_values=normalised).pooler_output


class _TextTower(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor) -> Any:
        return self.model.get_text_features(input_ids=ids).pooler_output


def convert(job: Job) -> None:
    model = load_checkpoint(transformers.AutoModel, job.source)
    tokenizer = load_tokenizer(job.source)
    preprocessing = json.loads((job.source / "preprocessor_config.json").read_bytes())
    side, length = model.config.vision_config.image_size, model.config.text_config.max_position_embeddings
    image_tower, text_tower = _ImageTower(model, preprocessing), _TextTower(model)

    job.step("running the original")
    jpegs = sample_jpegs()
    pixels = torch.from_numpy(np.stack([_fit(frame, side, preprocessing) for frame in decode_frames(jpegs)]))
    texts = [text.lower() for text in SCENES]
    ids = torch.tensor(tokenizer(texts, padding="max_length", truncation=True, max_length=length)["input_ids"])
    with torch.no_grad():
        image_vectors, text_vectors = image_tower(pixels).numpy(), text_tower(ids).numpy()
    np.savez(job.folder / "reference.npz", *jpegs, texts=np.array(SCENES), image=image_vectors, text=text_vectors)

    framing = tokenizer("")["input_ids"]
    job.write_settings(
        width=image_vectors.shape[1],
        scale=model.logit_scale.exp().item(),
        bias=model.logit_bias.item() if hasattr(model, "logit_bias") else _CLIP_BIAS,
        side=side,
        crop=bool(preprocessing.get("do_center_crop")),
        max_tokens=length,
        opening=framing[:-1],
        closing=framing[-1:],
        padding=tokenizer.pad_token_id,
        strip_punctuation=isinstance(tokenizer, transformers.SiglipTokenizer),
    )
    _store_tokenizer(job, tokenizer)

    for tower, module, inputs in (
        ("image", image_tower, {"pixels": pixels[:1]}),
        ("text", text_tower, {"input_ids": ids[:1]}),
    ):
        job.step(f"converting and quantizing the {tower} tower")
        graph = trace(module, inputs, ["embedding"], {})
        save_graph(quantize_embedder(graph, job.manifest.bits), job.folder / f"{tower}.onnx")


def _fit(frame: Any, side: int, preprocessing: dict[str, Any]) -> Any:
    """Resize with Pillow, as the original's processor does, so that the check covers the engine's resizing too."""
    picture = Image.fromarray(frame)
    method = Image.Resampling(preprocessing["resample"])
    if preprocessing.get("do_center_crop"):
        return np.asarray(ImageOps.fit(picture, (side, side), method))
    return np.asarray(picture.resize((side, side), method))


def _store_tokenizer(job: Job, tokenizer: Any) -> None:
    pieces = [path for name in ("tokenizer.model", "spiece.model") if (path := job.source / name).exists()]
    if pieces:
        shutil.copyfile(pieces[0], job.folder / "tokenizer.model")
    else:
        save_tokenizer(tokenizer, job.folder)
