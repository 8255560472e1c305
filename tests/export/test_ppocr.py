"""PP-OCR in each precision, against the original, on both backends."""

import pytest

from vidclue.catalog import known_manifests
from vidclue.errors import ModelError
from vidclue_export.pipeline import export_model


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "models"))
    return lambda **changes: export_model(known_manifests()["pp-ocr"].model_copy(update=changes), lambda step: None)


@pytest.mark.parametrize(("bits", "megabytes"), [(8, 11), (16, 18)])
def test_each_precision_agrees_with_the_original(export, bits, megabytes):
    card = export(bits=bits).card
    assert card.size < megabytes * 1e6
    assert set(card.measurements) == {"openvino", "onnxruntime"}
    for detector, recogniser in card.measurements.values():
        assert detector.value > 0.99
        assert recogniser.value < 0.02


def test_what_cannot_be_exported_is_refused(export, tmp_path):
    with pytest.raises(ModelError, match="no 4-bit form"):
        export(bits=4)
    with pytest.raises(ModelError, match="needs a detector and a recogniser"):
        export(source=str(tmp_path))
