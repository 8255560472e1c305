"""What the encoders owe their callers, on the default models and on each backend."""

import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from real_models import require_models

from vidclue.catalog import find_model
from vidclue.engines import Engines
from vidclue.engines.devices import installed_backends
from vidclue.engines.session import Sessions
from vidclue.media.frames import frame_at
from vidclue.profile import load_profile
from vidclue.profile.runtime import RuntimeSettings
from vidclue_export.parity import measure, shortfalls

FILLER = "The weather stayed mild and nothing much happened for a while. " * 45
FACT = "Priya Raman will send the figures from the Lisbon office to Siemens by Friday."
ODD_TEXTS = ["", " \n", "[SEP] </s> <eos>", "日本語 🙂", "half a pair \udc80"]


@pytest.fixture(scope="module", params=installed_backends())
def engines(request):
    profile = load_profile(overrides=[f"runtime.backend={request.param}"])
    models = profile.models
    require_models(models.image_text, models.text, models.reranker, models.reader, models.tagger)
    with closing(Engines(profile)) as engines:
        yield engines


def assert_unit_rows(vectors, count):
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), np.ones(count), atol=1e-5)


def test_image_text_encoder(engines, sample_video):
    encoder = engines.image_text
    frames = [frame_at(sample_video, time, 640) for time in (12, 35, 42)]
    images = encoder.embed_images(frames)
    texts = encoder.embed_texts(["a rocket", "A Cup Of Coffee", "a cat"])
    assert_unit_rows(images, 3)
    assert (texts @ images.T).argmax(axis=1).tolist() == [0, 1, 2]
    assert encoder.scale * texts[0] @ images[2] + encoder.bias < 0
    assert_unit_rows(encoder.embed_images([frames[0][:1, :1], frames[0][::-1, :30]]), 2)
    assert_unit_rows(encoder.embed_texts([*ODD_TEXTS, FILLER]), 6)
    assert encoder.embed_images([]).shape == (0, images.shape[1])


def test_text_encoder(engines):
    passages = ["The dough rests for forty minutes.", FACT, "Haemoglobin carries oxygen."]
    vectors = engines.text.embed_passages([*passages, *ODD_TEXTS])
    queries = engines.text.embed_queries(["baking bread", "who mails the numbers?", "blood"])
    assert_unit_rows(vectors, 8)
    assert (queries @ vectors.T).argmax(axis=1).tolist() == [0, 1, 2]
    assert engines.text.embed_passages([FACT])[0] @ vectors[1] > 0.999
    without_end, with_end = engines.text.embed_passages([FILLER, FILLER + FACT * 3])
    assert with_end @ queries[1] > without_end @ queries[1] + 0.02
    assert engines.text.embed_queries([]).shape == (0, vectors.shape[1])


def test_reranker(engines):
    question = "Who will send the figures?"
    relevant, with_end, without_end, *odd = engines.reranker.score(question, [FACT, FILLER + FACT, FILLER, *ODD_TEXTS])
    assert relevant > 0 > max(without_end, *odd)
    assert with_end > without_end + 1
    assert engines.reranker.score(FILLER, []) == []
    assert not engines.reranker.is_multilingual


def test_reader(engines):
    passage = f"🙂 {FILLER}{FACT}"
    extracts = engines.reader.read("Who will send the figures?", passage, limit=3)
    assert passage[extracts[0].start : extracts[0].end] == "Priya Raman"
    margins = [extract.margin for extract in extracts]
    assert len(set(extracts)) == 3
    assert margins == sorted(margins, reverse=True)
    assert margins[0] > 0 > engines.reader.read("How tall is the tower?", FACT)[0].margin
    for extract in engines.reader.read(FILLER, FACT, limit=30):
        assert not any(edge and FACT[edge - 1 : edge + 1].isalpha() for edge in (extract.start, extract.end))
    assert engines.reader.read("Who?", " ") == []


def test_tagger(engines):
    texts = [FACT, FILLER[:1500] + " then. " + FACT, "", "nothing is named here"]
    found = [
        [(text[n.start : n.end], n.kind) for n in names]
        for text, names in zip(texts, engines.tagger.tag(texts), strict=True)
    ]
    names = [("Priya Raman", "person"), ("Lisbon", "place"), ("Siemens", "organisation")]
    assert found == [names, names, [], []]


@pytest.mark.parametrize("role", ["image_text", "text", "tagger", "speech", "vad", "ocr"])
def test_a_model_that_indexes_agrees_with_its_original_when_set_up_for_two_workers(role):
    name = getattr(load_profile().models, role)
    require_models(name)
    model = find_model(name)
    assert shortfalls(model.manifest, measure(model, Sessions(RuntimeSettings(), workers=2))) == []


@pytest.mark.skipif("openvino" not in installed_backends(), reason="OpenVINO is not installed")
def test_the_defaults_agree_with_the_original_without_avx512_or_bf16(tmp_path):
    require_models("minilm-l6")
    script = """
import shutil, sys
from pathlib import Path
from vidclue.catalog import Model, find_model
from vidclue.engines.session import Sessions
from vidclue.profile.runtime import RuntimeSettings
from vidclue_export.parity import measure
model = find_model("minilm-l6")
copy = Model(Path(shutil.copytree(model.folder, sys.argv[1])), model.card)
print(measure(copy, Sessions(RuntimeSettings(device="cpu")))[0].value)
"""
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert float(subprocess.check_output([sys.executable, "-c", script, tmp_path / "copy"], env=capped)) > 0.99
