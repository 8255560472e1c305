"""The hand-built graphs and the beam cache, against transformers on a small random Whisper."""

from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

torch = pytest.importorskip("torch")

from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration  # noqa: E402

from vidclue.engines.whisper.decoder import Decoder, Memory  # noqa: E402
from vidclue.engines.whisper.spectrogram import spectrogram  # noqa: E402
from vidclue_export.whisper_files.checkpoint import Checkpoint  # noqa: E402
from vidclue_export.whisper_files.decoder import build_decoder  # noqa: E402
from vidclue_export.whisper_files.encoder import build_encoder  # noqa: E402
from vidclue_export.whisper_files.graph import Graph, scale_queries  # noqa: E402

END = 89
GENERATION = SimpleNamespace(eos_token_id=END, no_timestamps_token_id=96, suppress_tokens=[])


@pytest.fixture(scope="module")
def original():
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 256}
    config = WhisperConfig(
        **{f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()},
        **{f"{name}_token_id": END for name in ("pad", "bos", "eos", "decoder_start")},
        vocab_size=100,
        d_model=128,
        num_mel_bins=128,
        max_source_positions=40,
        init_std=0.08,
        begin_suppress_tokens=None,
    )
    model = WhisperForConditionalGeneration(config).eval().requires_grad_(False)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(0, 0.1)
    return model


@pytest.mark.parametrize(("bits", "tolerance"), [(32, 1e-4), (16, 2e-3), (8, 0.03), (4, 0.3)])
def test_beams_that_branch_and_windows_that_leave_score_as_in_the_original(original, tmp_path, bits, tolerance):
    weights = scale_queries(Checkpoint(original, None, None).weights, original.config)

    def session(build, *more):
        graph, path = Graph(weights, bits), tmp_path / f"{build.__name__}.onnx"
        build(graph, original.config, *more)
        graph.save(path)
        return onnxruntime.InferenceSession(path)

    random = np.random.default_rng(0)
    encoder, step = session(build_encoder), session(build_decoder, GENERATION)
    sounds = random.normal(size=(3, 128, 80)).astype(np.float32)
    memories = [Memory.of(encoder.run(None, {"spectrogram": x[None]})[0][0], quantized=bits <= 8) for x in sounds]
    decoder = Decoder(SimpleNamespace(run=lambda inputs: step.run(None, inputs)), memories, layers=2, heads=2)
    texts = random.integers(0, END, (3, 1, 11))
    decoder.begin(texts[:, 0])
    for turn in range(30):
        if turn == 10:
            decoder.keep([0, 2])
            texts, sounds = texts[[0, 2]], sounds[[0, 2]]
        parents, tokens = (random.integers(0, limit, (len(texts), 3)) for limit in (texts.shape[1], END))
        texts = np.dstack([np.take_along_axis(texts, parents[..., None], axis=1), tokens])
        prediction = decoder.extend(parents, tokens)

    inputs = torch.from_numpy(sounds.repeat(3, axis=0))
    logits = original(inputs, decoder_input_ids=torch.from_numpy(texts.reshape(6, -1))).logits[:, -1, : END + 1]
    expected = np.take_along_axis(logits.log_softmax(1).numpy().reshape(2, 3, -1), prediction.candidates, axis=2)
    assert np.abs(prediction.scores - expected).mean() < tolerance


def test_the_spectrogram_is_whispers():
    extractor = WhisperFeatureExtractor()
    samples = np.random.default_rng(0).normal(0, 0.1, 50_000).astype(np.float32)
    expected = extractor(samples, sampling_rate=16_000).input_features[0]
    assert np.abs(spectrogram(samples, Checkpoint(None, None, extractor).filters) - expected).max() < 1e-3
