import os

import pytest
from small_models import install_model, own_models_folder  # noqa: F401

from vidclue.catalog import find_model, installed_names, known_manifests
from vidclue.catalog.health import examine
from vidclue.catalog.staging import remove_model
from vidclue.errors import ModelError
from vidclue.folders import models_folder, shipped_folder


@pytest.mark.parametrize("manifest", known_manifests().values(), ids=lambda manifest: manifest.name)
def test_each_manifest_has_a_bound_and_ships_its_licence(manifest):
    assert manifest.floors or manifest.ceilings
    assert (shipped_folder("models") / "licences" / f"{manifest.licence}.txt").is_file()


def test_a_missing_model_names_the_command_that_gets_it():
    with pytest.raises(ModelError, match="vidclue models pull whisper-base"):
        find_model("whisper-base")


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"?" + data[1:], lambda data: None])
def test_a_damaged_file_is_named_with_the_command_that_mends_it(damage):
    model = install_model("minilm-l6")
    path = model.path("weights.bin")
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged) if damaged else path.unlink()
    with pytest.raises(ModelError, match=r"weights\.bin.*vidclue models pull minilm-l6"):
        model.path("weights.bin")
    assert examine("minilm-l6").state == "damaged"


def test_only_a_thorough_check_finds_decay_that_left_the_time_alone():
    model = install_model()
    path = model.path("weights.bin")
    sealed = path.stat()
    path.write_bytes(bytes(sealed.st_size))
    os.utime(path, (sealed.st_atime, sealed.st_mtime))
    assert (model.damaged_files(), model.damaged_files(thorough=True)) == ([], ["weights.bin"])


def test_a_copied_file_is_accepted():
    model = install_model()
    os.utime(model.folder / "weights.bin")
    assert model.damaged_files() == []


def test_a_model_cannot_play_another_role():
    install_model()
    with pytest.raises(ModelError, match="its role is text"):
        find_model("small", "reader")


@pytest.mark.parametrize("name", ["..", "../other", ".work", "", "a/b"])
def test_a_name_cannot_leave_the_models_folder(name):
    with pytest.raises(ModelError, match="not the name of a model"):
        remove_model(name)


def test_removing_deletes_a_model_but_never_a_folder_of_the_user():
    install_model()
    (models_folder() / "notes").mkdir()
    remove_model("small")
    with pytest.raises(ModelError):
        remove_model("notes")
    assert installed_names() == []
    assert (models_folder() / "notes").is_dir()
