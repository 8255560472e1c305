import json
import random
import zipfile

import pytest
from small_models import install_model, own_models_folder  # noqa: F401

from vidclue.catalog import bundle, find_model, installed_names
from vidclue.catalog.card import Checksum
from vidclue.errors import ModelError


@pytest.fixture
def packed(tmp_path, monkeypatch):
    """A bundle of two models, and a second machine that has an older `first`."""
    path = tmp_path / "models.zip"
    bundle.pack([install_model("first"), install_model("second", licence="Apache-2.0")], path, print)
    monkeypatch.setenv("VIDCLUE_MODELS", str(tmp_path / "box" / "models"))
    install_model("first", {"weights.bin": b"older"})
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as source:
        members = {name: source.read(name) for name in source.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as target:
        for name, content in members.items():
            target.writestr(name, content)


def assert_untouched(box):
    assert installed_names() == ["first"]
    assert find_model("first").path("weights.bin").read_bytes() == b"older"
    assert {path.name for path in box.rglob("*") if path.is_file() and path.suffix != ".lock"} == {
        "weights.bin",
        "card.json",
    }


def test_models_arrive_whole_with_their_licences(packed):
    assert bundle.install(packed, print) == installed_names() == ["first", "second"]
    assert find_model("first").path("weights.bin", thorough=True).read_bytes() == b"first" * 200
    notices = zipfile.Path(packed, "LICENCES.md").read_text()
    assert "first: MIT, from https://huggingface.co/makers/small" in notices
    assert "TERMS AND CONDITIONS" in notices


def test_a_cut_bundle_is_refused(packed, tmp_path):
    whole = packed.read_bytes()
    for length in [0, len(whole) - 1, *random.Random(0).sample(range(len(whole)), 20)]:
        packed.write_bytes(whole[:length])
        with pytest.raises(ModelError, match="Nothing was installed"):
            bundle.install(packed, print)
        assert_untouched(tmp_path / "box")


def test_a_changed_byte_is_refused_or_harmless(packed):
    whole = packed.read_bytes()
    for place in [*random.Random(0).sample(range(len(whole)), 40), *range(len(whole) - 90, len(whole))]:
        packed.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        before = find_model("first").card
        try:
            bundle.install(packed, print)
        except ModelError as error:
            assert "Nothing was installed" in str(error)
            assert find_model("first").card == before
        else:
            assert find_model("second").path("weights.bin").read_bytes() == b"second" * 200


def escape_through_the_card(members):
    members["second/card.json"] = members["second/card.json"].replace(b"weights.bin", b"../../../escaped")
    members["second/../../../escaped"] = members.pop("second/weights.bin")
    index = json.loads(members["bundle.json"])
    index["cards"]["second"] = Checksum.of_bytes(members["second/card.json"]).model_dump()
    members["bundle.json"] = json.dumps(index)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: members.update({"second/weights.bin": b"SECOND" * 200}), "second/weights.bin"),
        (lambda members: members.update({"LICENCES.md": b"Do as you like."}), "LICENCES.md"),
        (lambda members: members.pop("second/weights.bin"), "cut short"),
        (lambda members: members.update({"../../escaped": b""}), "belongs to none"),
        (lambda members: members.update({"bundle.json": b'{"format": 2}'}), "newer vidclue"),
        (escape_through_the_card, "altered"),
    ],
)
def test_an_altered_bundle_is_refused(packed, tmp_path, change, message):
    rewrite(packed, change)
    with pytest.raises(ModelError, match=message):
        bundle.install(packed, print)
    assert_untouched(tmp_path / "box")


def test_a_folder_of_the_user_is_not_replaced(packed, tmp_path):
    own = tmp_path / "box" / "models" / "second"
    own.mkdir()
    (own / "checkpoint").write_text("mine")
    with pytest.raises(ModelError, match="in the way"):
        bundle.install(packed, print)
    assert (own / "checkpoint").read_text() == "mine"


def test_packing_refuses_a_damaged_model_and_keeps_other_files(tmp_path):
    model = install_model()
    (tmp_path / "talk.mp4").write_text("a video")
    with pytest.raises(ModelError, match="not a bundle"):
        bundle.pack([model], tmp_path / "talk.mp4", print)
    (model.folder / "weights.bin").write_bytes(b"cut")
    with pytest.raises(ModelError, match="damaged"):
        bundle.pack([model], tmp_path / "models.zip", print)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["models", "talk.mp4"]
