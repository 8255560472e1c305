"""From a prompt to tokens, by the model's own chat template. Only the template can spell a control token."""

import re
from collections.abc import Sequence
from typing import Any

import llama_cpp
from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from vidclue.engines.llama.decoder import Decoder, Item
from vidclue.engines.roles import Prompt
from vidclue.errors import ModelError

# The template never sees a prompt's text. It gets numbered slots, marked by private-use characters, to fill later.
_SLOT = re.compile("\ue000([0-9]+)\ue001")
_PICTURES = "\ue002"


def _slot(number: int) -> str:
    return f"\ue000{number}\ue001"


class Chat:
    def __init__(self, decoder: Decoder) -> None:
        self._path = decoder.path
        self._vocabulary = vocabulary = decoder.vocabulary
        template = llama_cpp.llama_model_chat_template(decoder.model, None)
        if not template:
            raise ModelError(f"{self._path}: this GGUF has no chat template. Choose an instruction-tuned model.")
        try:
            self._formatter = Jinja2ChatFormatter(
                template.decode(errors="replace"),
                eos_token=vocabulary.spelling(vocabulary.eos),
                bos_token=vocabulary.spelling(vocabulary.bos),
            )
        except TemplateError as error:
            raise ModelError(f"{self._path}: its chat template is broken ({error}). Choose another GGUF.") from None
        # Some templates end on "Assistant:", and put a space before whatever the assistant says.
        answered = self._render([("user", _slot(0)), ("assistant", _slot(1)), ("user", _slot(2))])
        asked = self._render([("user", _slot(0))])
        self._gap = " " if f"{asked} {_slot(1)}" in answered else ""

    def encode(self, prompt: Prompt, pictures: Sequence[Item] = (), reply: str = "") -> list[Item]:
        """The chat up to the end of `prompt.lead + reply`, with `pictures` standing for the prompt's images."""
        turns = [("system", prompt.system)] if prompt.system else []
        for question, answer in prompt.examples:
            turns += [("user", question), ("assistant", answer)]
        slots = [(role, _slot(number)) for number, (role, _) in enumerate(turns)]
        skeleton = self._render([*slots, ("user", (_PICTURES if pictures else "") + _slot(len(turns)))])
        said = prompt.lead + reply
        if said.strip():
            skeleton += _slot(len(turns) + 1)
        texts = [*(text for _, text in turns), prompt.text, self._gap + said.lstrip(" ") if self._gap else said]

        vocabulary = self._vocabulary
        marks: dict[str, Sequence[Item]] = {_PICTURES: pictures}
        for token in filter(vocabulary.is_control, vocabulary.encode(skeleton, control=True)):
            marks[vocabulary.spelling(token)] = [token]
        pattern = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
        items: list[Item] = []
        for part in re.split(f"({pattern})", skeleton.replace(f" {_PICTURES}", _PICTURES)):
            items += (
                marks[part] if part in marks else vocabulary.encode(_SLOT.sub(lambda slot: texts[int(slot[1])], part))
            )
        return [vocabulary.bos, *items] if vocabulary.wants_bos and items[0] != vocabulary.bos else items

    def _render(self, turns: list[tuple[str, str]]) -> str:
        """Templates differ: some want each message as a list of parts, and some have no system turn."""
        forms = [turns]
        if turns[0][0] == "system":
            forms.append([("user", f"{turns[0][1]}\n\n{turns[1][1]}"), *turns[2:]])
        cause = "it drops a message"
        for form in forms:
            for as_parts in (False, True):
                messages: list[Any] = [
                    {"role": role, "content": [{"type": "text", "text": text}] if as_parts else text}
                    for role, text in form
                ]
                try:
                    rendered = self._formatter(messages=messages, enable_thinking=False).prompt
                except (TemplateError, TypeError, ValueError) as error:
                    cause = str(error)
                else:
                    if all(text in rendered for _, text in turns):
                        return rendered
        raise ModelError(f"{self._path}: its chat template cannot be used ({cause}). Choose another GGUF.")
