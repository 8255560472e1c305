"""The LanguageModel role on an OpenAI-compatible server, such as llama-server, Ollama or vLLM."""

import base64
import http.client
import ipaddress
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import cv2

from vidclue.engines.choosing import weigh
from vidclue.engines.roles import Prompt
from vidclue.errors import InputError, ModelError, ProfileError
from vidclue.profile.language import LanguageSettings
from vidclue.records import Image

API_KEY = "VIDCLUE_SERVER_KEY"
_ALTERNATIVES = 20
_WORD = re.compile(r"\s*(?:[^\W\d]+|\S)")
# Servers read <|im_end|>, <end_of_turn> or [INST] in a message as control tokens, and have no switch against it.
_CONTROL_OPENING = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]{3,}\])")
_ZERO_WIDTH_SPACE = "\u200b"


class ChatServer:
    """http.client is used because it knows nothing of proxies or redirects: requests go to that address or nowhere."""

    def __init__(self, address: str, model: str, settings: LanguageSettings) -> None:
        try:
            url = urlsplit(address)
            if url.scheme not in ("http", "https") or not url.hostname:
                raise ValueError
            kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
            self._connect = partial(kind, url.hostname, url.port or kind.default_port, timeout=settings.timeout)
        except ValueError:
            raise ProfileError(
                f"{address!r} is not a server's address. Write it as http://127.0.0.1:8080/v1."
            ) from None
        if url.username:
            raise ProfileError(f"The address of {url.hostname} holds a login. Put the server's key in {API_KEY}.")
        if not settings.allow_remote and not _is_loopback(url.hostname):
            raise ProfileError(
                f"{address} is not on this machine, and it would be sent frames, transcripts and questions. "
                "If you want that, set language.allow_remote=true."
            )
        self._address = address
        self._path = f"{url.path.rstrip('/') or '/v1'}/chat/completions"
        self._model = model

    def generate(self, prompt: Prompt, max_tokens: int) -> Iterator[str]:
        trim = prompt.lead.endswith(" ") or not prompt.lead
        with self._post(prompt, max_tokens=max_tokens, stream=True) as response:
            for piece in _without_echo(self._pieces(response), _as_text(prompt.lead.rstrip(" "))):
                if piece := piece.lstrip() if trim else piece:
                    trim = False
                    yield piece

    def choose(self, prompt: Prompt, replies: Sequence[str]) -> list[float]:
        return weigh([_WORD.findall(reply) for reply in replies], partial(self._odds, prompt))

    def _odds(self, prompt: Prompt, start: Sequence[str], following: Sequence[str]) -> list[float]:
        """A server tells only its likeliest tokens, as text. Each counts for the words that start with it."""
        prompt = replace(prompt, lead=prompt.lead + "".join(start))
        with self._post(prompt, max_tokens=1, logprobs=True, top_logprobs=_ALTERNATIVES) as response:
            logprobs = json.load(response)["choices"][0].get("logprobs")
            if not logprobs:
                raise ModelError(f"{self._address} does not report token probabilities. Upgrade the server.")
            odds = [0.0] * len(following)
            for alternative in logprobs["content"][0]["top_logprobs"] if logprobs["content"] else ():
                token = alternative["token"].strip()
                fitting = [index for index, word in enumerate(following) if token and word.strip().startswith(token)]
                for index in fitting:
                    odds[index] += math.exp(alternative["logprob"]) / len(fitting)
        return odds

    def _pieces(self, response: http.client.HTTPResponse) -> Iterator[str]:
        for line in response:
            if not line.startswith(b"data:"):
                continue
            data = line.removeprefix(b"data:").strip()
            if data == b"[DONE]":
                return
            event = json.loads(data)
            if "error" in event:
                raise ModelError(f"{self._address} failed in mid-reply: {_excerpt(data)}. See the server's log.")
            yield from (choice["delta"].get("content") or "" for choice in event["choices"])
        raise ModelError(f"{self._address} broke off its reply. See the server's log.")

    @contextmanager
    def _post(self, prompt: Prompt, **options: object) -> Iterator[http.client.HTTPResponse]:
        body = {"model": self._model, "messages": _messages(prompt), "temperature": 0, **options}
        if prompt.lead.strip():  # vLLM has to be told to go on from the lead. The others do so anyway.
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get(API_KEY, "").strip():
            headers["Authorization"] = f"Bearer {key}"
        try:
            with closing(self._connect()) as connection:
                connection.request("POST", self._path, json.dumps(body), headers)
                with connection.getresponse() as response:
                    if response.status != http.HTTPStatus.OK:
                        raise self._refusal(response)
                    yield response
        except (OSError, http.client.HTTPException) as error:
            raise ModelError(
                f"{self._address} does not answer ({error}). Start the server, or correct its address."
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                f"{self._address} does not answer as an OpenAI-compatible server. Check the address."
            ) from None

    def _refusal(self, response: http.client.HTTPResponse) -> Exception:
        said = _excerpt(response.read(4096))
        if response.status == http.HTTPStatus.BAD_REQUEST and "context" in said:
            return InputError(f"{self._address} has no room for the prompt: {said}. Shorten the question.")
        return ModelError(
            f"{self._address} answered {response.status} {said}. "
            f"Check the address, that it serves {self._model}, and the key in {API_KEY} if it needs one."
        )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _messages(prompt: Prompt) -> list[dict[str, Any]]:
    turns: list[tuple[str, object]] = [("system", _as_text(prompt.system))] if prompt.system else []
    for question, answer in prompt.examples:
        turns += [("user", _as_text(question)), ("assistant", _as_text(answer))]
    text = _as_text(prompt.text)
    pictures = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in prompt.images]
    turns.append(("user", [*pictures, {"type": "text", "text": text}] if pictures else text))
    if prompt.lead.strip():
        turns.append(("assistant", _as_text(prompt.lead.rstrip(" "))))
    return [{"role": role, "content": content} for role, content in turns]


def _as_text(text: str) -> str:
    return _CONTROL_OPENING.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def _data_url(image: Image) -> str:
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def _without_echo(pieces: Iterator[str], lead: str) -> Iterator[str]:
    """Some servers start their reply by repeating the lead."""
    start = ""
    for piece in pieces:
        start += piece
        if not lead.startswith(start.lstrip()):
            break
    yield start.lstrip().removeprefix(lead) if lead and start.lstrip().startswith(lead) else start
    yield from pieces


def _excerpt(data: bytes) -> str:
    """A server's words, made safe for a terminal."""
    return repr(data.decode(errors="replace")[:300])
