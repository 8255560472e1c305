"""Whisper, of any size, as an ONNX encoder and decoder."""

import numpy as np

from vidclue_export.job import Job
from vidclue_export.whisper_files.checkpoint import Checkpoint
from vidclue_export.whisper_files.decoder import build_decoder
from vidclue_export.whisper_files.encoder import build_encoder
from vidclue_export.whisper_files.graph import Graph


def convert(job: Job) -> None:
    checkpoint = Checkpoint.load(job.source)
    config, generation = checkpoint.model.config, checkpoint.model.generation_config
    # Attention's scale goes into the queries' weights, where it costs nothing.
    scale = (config.d_model // config.decoder_attention_heads) ** -0.5
    weights = {name: value * scale if ".q_proj." in name else value for name, value in checkpoint.weights.items()}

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
    job.step("running the original")
    # These follow one another in every Whisper vocabulary, though their numbers and spellings vary.
    last = generation.no_timestamps_token_id
    tokens = {"transcribe": last - 4, "previous": last - 2, "no_speech": last - 1, "no_timestamps": last}
    job.write_settings(
        layers=config.decoder_layers,
        heads=config.decoder_attention_heads,
        tokens={"end": generation.eos_token_id, "start": generation.decoder_start_token_id, **tokens},
        languages=checkpoint.languages,
        expected=checkpoint.transcribe_sample(),
    )
