"""Every test gets a library of its own. The models folder stays shared, since exporting takes minutes."""

import shutil

import pytest
from real_models import require_models

from vidclue import Library
from vidclue.folders import shipped_folder
from vidclue.profile import load_profile


def pytest_collection_modifyitems(items):
    """The browser's tests go first, before this process holds models and threads of its own."""
    items.sort(key=lambda item: item.path.name != "test_page.py")


@pytest.fixture(autouse=True)
def library_folder(tmp_path_factory, monkeypatch):
    """Where `Library()` and the `vidclue` command keep their library during this test."""
    folder = tmp_path_factory.mktemp("library")
    monkeypatch.setenv("VIDCLUE_LIBRARY", str(folder))
    monkeypatch.delenv("VIDCLUE_PROFILE", raising=False)
    return folder


@pytest.fixture(scope="session")
def sample_video():
    return shipped_folder("samples") / "tour.mp4"


@pytest.fixture(scope="session")
def sample_index(tmp_path_factory, sample_video):
    """The folder of a library with the sample in it, indexed once on the default models. Leave it as it is."""
    models = load_profile().models
    require_models(models.image_text, models.text, models.tagger, models.speech, models.vad, models.ocr)
    folder = tmp_path_factory.mktemp("sample-index")
    with Library(folder) as library:
        assert library.index(sample_video).failures == ()
    return folder


@pytest.fixture(scope="session")
def sample_library(tmp_path_factory, sample_index):
    """One open library with the sample in it, whose models stay loaded for all tests. Only ask it."""
    require_models(*load_profile().models.model_dump().values())
    with Library(shutil.copytree(sample_index, tmp_path_factory.mktemp("sample") / "library")) as library:
        yield library


@pytest.fixture
def library_with_sample(library_folder, sample_index):
    """This test's own library, which starts with the sample in it."""
    return shutil.copytree(sample_index, library_folder, dirs_exist_ok=True)
