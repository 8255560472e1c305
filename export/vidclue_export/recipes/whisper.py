"""Whisper of any size: as an ONNX encoder and decoder, or as a ggml file if its backend is whisper.cpp."""

import numpy as np

from vidclue.engines import whisper_cpp
from vidclue_export.job import Job
from vidclue_export.whisper_files.checkpoint import Checkpoint
from vidclue_export.whisper_files.decoder import build_decoder
from vidclue_export.whisper_files.encoder import build_encoder
from vidclue_export.whisper_files.ggml import write_ggml
from vidclue_export.whisper_files.graph import Graph, scale_queries

_SIZES = {4: "TINY", 6: "BASE", 12: "SMALL", 24: "MEDIUM"}


def convert(job: Job) -> None:
    checkpoint = Checkpoint.load(job.source)
    write = _write_ggml if "whisper.cpp" in job.manifest.backends else _write_onnx
    settings = write(job, checkpoint)
    job.step("running the original")
    job.write_settings(**settings, languages=checkpoint.languages, expected=checkpoint.transcribe_sample())


def _write_ggml(job: Job, checkpoint: Checkpoint) -> dict[str, object]:
    job.step("writing the ggml file")
    write_ggml(job.folder / whisper_cpp.FILE, checkpoint, job.manifest.bits)
    # whisper.cpp knows by name which heads follow the speech. Any other shape is timed by its last layer.
    config = checkpoint.model.config
    size = _SIZES.get(config.encoder_layers) if config.encoder_layers == config.decoder_layers else None
    preset = f"{size}{'' if checkpoint.languages else '_EN'}" if size else "N_TOP_MOST"
    return {"timing_heads": f"WHISPER_AHEADS_{preset}"}


def _write_onnx(job: Job, checkpoint: Checkpoint) -> dict[str, object]:
    config, generation = checkpoint.model.config, checkpoint.model.generation_config
    weights = scale_queries(checkpoint.weights, config)

    job.step("writing the encoder")
    graph = Graph(weights, job.manifest.bits)
    build_encoder(graph, config)
    graph.save(job.folder / "encoder.onnx")
    job.step("writing the decoder")
    graph = Graph(weights, job.manifest.bits)
    build_decoder(graph, config, generation)
    graph.save(job.folder / "decoder.onnx")

    np.save(job.folder / "filters.npy", checkpoint.filters)
    checkpoint.tokenizer.backend_tokenizer.save(str(job.folder / "tokenizer.json"), pretty=False)
    # These follow one another in every Whisper vocabulary, though their numbers and spellings vary.
    last = generation.no_timestamps_token_id
    tokens = {"transcribe": last - 4, "previous": last - 2, "no_speech": last - 1, "no_timestamps": last}
    tokens |= {"end": generation.eos_token_id, "start": generation.decoder_start_token_id}
    return {"layers": config.decoder_layers, "heads": config.decoder_attention_heads, "tokens": tokens}
