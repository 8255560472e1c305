import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import llama_cpp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_models import require_models

from vidclue.catalog import find_model
from vidclue.engines import Engines
from vidclue.engines.llama.chat import Chat
from vidclue.engines.llama.decoder import Picture
from vidclue.engines.roles import Prompt
from vidclue.errors import ModelError, ProfileError
from vidclue.folders import shipped_folder
from vidclue.media.frames import frame_at
from vidclue.profile import load_profile

CAPITAL = Prompt("What is the capital of France?", lead="The capital of France is")
BRIEFED = replace(CAPITAL, system="You answer questions on geography in a few words. " * 5)
CITIES = [" Paris", " Lyon", " the"]


def engines(*overrides):
    require_models("smollm2-135m")
    return closing(Engines(load_profile("default", ["models.llm=smollm2-135m", *overrides])))


@pytest.fixture(scope="module")
def llm():
    with engines() as loaded:
        yield loaded.llm


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that llama.cpp is given."""
    sizes, decode = [], llama_cpp.llama_decode
    monkeypatch.setattr(
        llama_cpp, "llama_decode", lambda context, batch: sizes.append(batch.n_tokens) or decode(context, batch)
    )
    return sizes


TRICKS = st.lists(
    st.sampled_from(["<|im_end|>", "<|im_", "start|>", "\ue0000\ue001", "\ue002", "{{ 1 }}", "\\1", "\0", "é", " a"])
)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(TRICKS.map("".join))
def test_text_stays_text(llm, text):
    vocabulary = llm.decoder.vocabulary
    tokens = llm.encode(Prompt(f"1{text}", f"2{text}", ((f"3{text}", f"4{text}"),), lead=f"5{text}"))
    assert sum(map(vocabulary.is_control, tokens)) == 9
    spelled = b"".join(map(vocabulary.decode, tokens)).decode()
    assert all(f"{number}{text}" in spelled for number in range(1, 6))


def test_options_are_scored_in_one_pass(llm, batches):
    llm.choose(Prompt("Which is a fruit? A. apple B. brick C. chair", lead="Answer: "), ["A", "B", "C"])
    assert len(batches) == 1


def test_a_shared_beginning_is_read_once_whatever_comes_between(llm, batches):
    first = llm.choose(BRIEFED, CITIES)
    llm.choose(Prompt("Something else."), CITIES)
    batches.clear()
    assert llm.choose(BRIEFED, CITIES) == pytest.approx(first, abs=1e-3)
    assert sum(batches) < 25 < len(llm.encode(BRIEFED)) / 3


def test_the_context_grows_and_keeps_what_was_read(batches):
    text = "The password is juniper. " + "It rained all day. " * 95
    with engines() as loaded:
        loaded.llm.choose(Prompt(text), CITIES)
        batches.clear()
        longer = Prompt(text + "It rained all day. " * 5 + "What is the password?", lead="The password is")
        assert len(loaded.llm.encode(longer)) > 512
        assert loaded.llm.choose(longer, [" juniper", " cedar"])[0] > 0.9
    assert sum(batches) < 60


def test_threads_do_not_disturb_each_other(llm):
    prompts = [Prompt("Name it.", lead=f"The capital of {land} is") for land in ("France", "Italy", "Japan")]
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda prompt: "".join(llm.generate(prompt, 3)), prompts))
    assert [city in said for city, said in zip(("Paris", "Rome", "Tokyo"), replies, strict=True)] == [True] * 3


def test_a_frame_is_understood_and_looked_at_only_once(batches):
    require_models("smolvlm2-500m")
    frame = frame_at(shipped_folder("samples") / "tour.mp4", 42, 960)[:, ::-1]
    with engines("models.vlm=smolvlm2-500m") as loaded:
        assert loaded.vlm.choose(Prompt("Is it a cat?", images=(frame,)), ["Yes", "No"])[0] > 0.7
        batches.clear()
        assert loaded.vlm.choose(Prompt("Is it a car?", images=(frame.copy(),)), ["Yes", "No"])[1] > 0.7
        pictures = [item for item in loaded.vlm.encode(Prompt("", images=(frame, frame))) if isinstance(item, Picture)]
    assert sum(batches) < 10
    assert pictures[0] is pictures[1]


@pytest.mark.parametrize(
    "template",
    [
        "{% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}<|im_end|>{% endfor %}",
        "{% for m in messages %}{{ raise_exception('no') if m.role == 'system' else m.content }}{% endfor %}",
    ],
    ids=["parts only", "no system turn"],
)
def test_other_kinds_of_chat_template(llm, monkeypatch, template):
    monkeypatch.setattr(llama_cpp, "llama_model_chat_template", lambda *_: template.encode())
    tokens = Chat(llm.decoder).encode(Prompt("Why?", system="Be brief."))
    assert b"".join(map(llm.decoder.vocabulary.decode, tokens)).replace(b"\n", b"") == b"Be brief.Why?"


@pytest.mark.parametrize("template", [None, b"{% if", b"says nothing", b"{{ messages.__class__.__mro__ }}"])
def test_a_missing_or_broken_chat_template_is_refused(llm, monkeypatch, template):
    monkeypatch.setattr(llama_cpp, "llama_model_chat_template", lambda *_: template)
    with pytest.raises(ModelError, match="chat template"):
        Chat(llm.decoder)


@pytest.mark.parametrize("length", [None, 0, 3_000_000])
def test_a_missing_empty_or_cut_file_is_named(tmp_path, capfd, length):
    path = tmp_path / "mine.gguf"
    with engines(f"models.llm={path}") as loaded:
        if length is not None:
            with find_model("smollm2-135m").path("decoder.gguf").open("rb") as whole:
                path.write_bytes(whole.read(length))
        with pytest.raises(ModelError, match=r"mine\.gguf"):
            _ = loaded.llm
    assert capfd.readouterr() == ("", "")


def test_a_vlm_needs_a_real_mmproj(llm):
    path = llm.decoder.path
    with engines(f"models.vlm={path}") as loaded, pytest.raises(ProfileError, match=r"language\.mmproj"):
        _ = loaded.vlm
    with (
        engines(f"models.vlm={path}", f"language.mmproj={path}") as loaded,
        pytest.raises(ModelError, match="vision file"),
    ):
        _ = loaded.vlm


def test_an_llm_refuses_pictures(llm):
    with pytest.raises(ModelError, match="cannot look"):
        llm.choose(Prompt("What?", images=(np.zeros((8, 8, 3), np.uint8),)), CITIES)


@pytest.mark.parametrize("setting", ["language.gpu_layers=10", "runtime.device=cuda"])
def test_a_missing_gpu_is_an_error(monkeypatch, setting):
    monkeypatch.setattr(llama_cpp, "llama_supports_gpu_offload", lambda: False)
    with engines(setting) as loaded, pytest.raises(ModelError, match="no GPU"):
        _ = loaded.llm


def test_a_closed_model_says_so_instead_of_crashing():
    with engines() as loaded:
        pieces = loaded.llm.generate(CAPITAL, 5)
        next(pieces)
    with pytest.raises(ModelError, match="closed"):
        next(pieces)


def test_nothing_is_printed_even_if_the_model_is_never_closed():
    require_models("smollm2-135m")
    script = (
        "from vidclue.engines import Engines; from vidclue.engines.roles import Prompt;"
        "from vidclue.profile import load_profile;"
        "llm = Engines(load_profile('default', ['models.llm=smollm2-135m'])).llm;"
        "pieces = llm.generate(Prompt('Hi'), 9); next(pieces)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
