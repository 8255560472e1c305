import pytest
from small_models import own_models_folder  # noqa: F401

from vidclue.catalog import known_manifests
from vidclue.errors import ProfileError
from vidclue.profile import load_profile, shipped_profiles
from vidclue.profile.method import Costs
from vidclue.profile.tuning import Tuning, costs_key, save_tuning, tuning_path


@pytest.mark.parametrize("name", shipped_profiles())
def test_a_shipped_profile_names_a_catalog_model_for_each_role(name):
    catalog = known_manifests()
    assert all(catalog[model].role == role for role, model in load_profile(name).models)


def test_a_file_extends_its_neighbour_and_overrides_come_last(tmp_path):
    (tmp_path / "site.toml").write_text('extends = "tiny"\n[runtime]\nthreads = 3\nbackend = "onnxruntime"')
    (tmp_path / "mine.toml").write_text('extends = "site.toml"\n[models]\ntext = "e5-small"')
    profile = load_profile(tmp_path / "mine.toml", ["runtime.threads=5"])
    assert (profile.models.text, profile.models.speech, profile.models.vad) == (
        "e5-small",
        "whisper-tiny",
        "silero-vad",
    )
    assert (profile.runtime.backend, profile.runtime.threads) == ("onnxruntime", 5)


def test_a_file_saved_by_a_windows_editor_reads_the_same(tmp_path):
    (tmp_path / "mine.toml").write_bytes(b"\xef\xbb\xbf[runtime]\r\nthreads = 3\r\n")
    assert load_profile(tmp_path / "mine.toml") == load_profile(overrides=["runtime.threads=3"])


def test_an_override_takes_the_type_of_its_setting():
    overrides = ["speech.language=no", "speech.subtitles=false", 'speech.vocabulary=["a=b"]', "models.text=1.5"]
    profile = load_profile(overrides=overrides)
    assert (profile.speech.language, profile.speech.subtitles) == ("no", False)
    assert (profile.speech.vocabulary, profile.models.text) == (("a=b",), "1.5")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[runtime]\nthreds = 2", "unknown key 'runtime.threds'.*'runtime.threads'"),
        (b"[runtim]\nthreads = 2", "unknown key 'runtim'"),
        (b"[runtime]\nthreads = -1", "runtime.threads"),
        (b"[runtime\n", "line 1"),
        (b'extends = "mine.toml"', "extending itself"),
        ("[runtime]".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(ProfileError, match=f"mine.toml.*{message}"):
        load_profile(tmp_path / "mine.toml")


@pytest.mark.parametrize("override", ["threads=2", "runtime.threads", "runtime.threads=many", "speech.vocabulary=[a"])
def test_a_bad_override_is_refused(override):
    with pytest.raises(ProfileError, match="--set"):
        load_profile(overrides=[override])


def test_an_unknown_profile_lists_the_known_ones():
    with pytest.raises(ProfileError, match=r"'tinny'.*tiny"):
        load_profile("tinny")


def test_tuned_costs_apply_to_their_own_models_and_yield_to_the_user(own_models_folder):  # noqa: F811
    own_models_folder.mkdir()
    save_tuning(Tuning(costs={costs_key(load_profile().models): Costs(look=7, write=8)}))
    costs = load_profile(overrides=["method.costs.write=9"]).method.costs
    assert (costs.look, costs.write) == (7, 9)
    assert load_profile("tiny").method.costs.look != 7


def test_damaged_tuning_names_the_cure(own_models_folder):  # noqa: F811
    own_models_folder.mkdir()
    tuning_path().write_text("{")
    with pytest.raises(ProfileError, match="vidclue tune --reset"):
        load_profile()
