"""What every backend of the LLM and the VLM does, on real models."""

from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
from llama_server import llama_server
from real_models import require_models

from vidclue.catalog import find_model
from vidclue.engines import Engines
from vidclue.engines.roles import Prompt
from vidclue.errors import InputError
from vidclue.profile import load_profile

CAPITAL = Prompt("What is the capital of France?", lead="The capital of France is")


@contextmanager
def engine(role, name, backend, folders):
    require_models(name)
    model = find_model(name)
    with ExitStack() as stack:
        settings = [f"models.{role}={name}", "language.context=512"]
        if backend == "server":
            address = stack.enter_context(llama_server(model, folders.mktemp("server")))
            settings.append(f"language.{role}_server={address}")
        elif backend == "own file":
            settings += [
                f"models.{role}={model.folder / 'decoder.gguf'}",
                f"language.mmproj={model.folder / 'mmproj.gguf'}",
            ]
        elif backend != "llama.cpp":
            settings.append(f"runtime.backend={backend}")
        yield getattr(stack.enter_context(closing(Engines(load_profile("default", settings)))), role)


@pytest.fixture(scope="module", params=["llama.cpp", "own file", "server"])
def llm(request, tmp_path_factory):
    with engine("llm", "smollm2-135m", request.param, tmp_path_factory) as model:
        yield model


@pytest.fixture(scope="module", params=["openvino", "onnxruntime", "own file", "server"])
def vlm(request, tmp_path_factory):
    name = "smolvlm2-256m-mmproj" if request.param in ("own file", "server") else "smolvlm2-500m"
    with engine("vlm", name, request.param, tmp_path_factory) as model:
        yield model


def reply(model, prompt, max_tokens=4):
    return "".join(model.generate(prompt, max_tokens))


def test_the_reply_goes_on_from_the_lead(llm):
    assert reply(llm, CAPITAL).startswith(" Paris")
    assert reply(llm, replace(CAPITAL, lead=CAPITAL.lead + " ")).startswith("Paris")


def test_a_reply_ends_by_itself_or_at_the_limit(llm):
    assert len(list(llm.generate(Prompt("Hello!"), 200))) < 100
    assert reply(llm, replace(CAPITAL, lead=""), 2) == "The capital"


def test_a_reply_may_be_left_unfinished(llm):
    unfinished = llm.generate(Prompt("Tell me about cats."), 8)
    assert next(unfinished)
    assert "Paris" in reply(llm, CAPITAL)


def test_the_system_text_and_the_examples_are_read(llm):
    named = Prompt("What is your name?", system="Your name is Walter.", lead="My name is")
    told = Prompt(
        "What is my dog's name?", examples=(("My dog is called Biscuit.", "Noted."),), lead="Your dog is called"
    )
    assert "Walter" in reply(llm, named)
    assert "Biscuit" in reply(llm, told)


@pytest.mark.parametrize("replies", [[" London", " Paris", " Rome"], [" the city of Rome", " the city of Paris"]])
def test_the_right_reply_is_chosen(llm, replies):
    shares = llm.choose(CAPITAL, replies)
    assert shares[1] > 0.8
    assert sum(shares) == pytest.approx(1)


def test_a_prompt_too_long_for_the_context_is_refused(llm):
    with pytest.raises(InputError, match="Shorten"):
        reply(llm, Prompt("word " * 600))
    assert "Paris" in reply(llm, CAPITAL)


def test_the_vlm_sees_each_picture(vlm):
    red, blue = (np.full((90, 160, 3), colour, np.uint8) for colour in ((220, 0, 0), (0, 0, 220)))
    prompt = Prompt("What colour is this image?", images=(red,), lead="The colour is")
    assert "red" in reply(vlm, prompt)
    assert vlm.choose(replace(prompt, images=(blue,)), [" red", " blue"])[1] > 0.8
