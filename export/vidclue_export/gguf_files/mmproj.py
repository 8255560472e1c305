"""Write SmolVLM's vision tower as an mmproj file, for llama.cpp's own image path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf

from vidclue_export.gguf_files.tensors import write_tensors


def write_mmproj(path: Path, name: str, model: Any, preprocessing: Mapping[str, Any]) -> None:
    vision = model.config.vision_config
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.MMPROJ])
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    # Images are not enlarged, so llama.cpp makes two tiles of each, its least, and not up to seventeen.
    writer.add_vision_preproc_image_size(vision.image_size)
    writer.add_vision_image_size(vision.image_size)
    writer.add_vision_image_mean(preprocessing["image_mean"])
    writer.add_vision_image_std(preprocessing["image_std"])
    writer.add_vision_patch_size(vision.patch_size)
    writer.add_vision_embedding_length(vision.hidden_size)
    writer.add_vision_feed_forward_length(vision.intermediate_size)
    writer.add_vision_block_count(vision.num_hidden_layers)
    writer.add_vision_head_count(vision.num_attention_heads)
    writer.add_vision_attention_layernorm_eps(vision.layer_norm_eps)
    writer.add_vision_use_gelu(True)
    writer.add_vision_projector_scale_factor(model.config.scale_factor)
    writer.add_vision_projection_dim(model.config.text_config.hidden_size)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision.num_hidden_layers)
    tensors = {
        str(names.get_name(source, try_suffixes=(".weight", ".bias"))): tensor
        for source, tensor in model.named_parameters()
        if source.startswith(("model.vision_model.", "model.connector."))
    }
    write_tensors(writer, tensors, exact=("v.patch_embd.weight", "v.position_embd.weight"))
