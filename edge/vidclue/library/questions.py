"""The checks on a question before it is asked, and on its citations afterwards."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vidclue.errors import InputError
from vidclue.library.reports import several
from vidclue.records import Citation, Scope

LONGEST_QUESTION = 2000
"""Characters."""


def check(question: str, options: Sequence[str] = ()) -> None:
    if not question.strip():
        raise InputError("The question is empty. Say what to look for.")
    if (longest := max(map(len, (question, *options)))) > LONGEST_QUESTION:
        raise InputError(f"The question has {longest} characters, above the limit of {LONGEST_QUESTION}. Shorten it.")


def located(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """Each with whether its file is gone."""
    return tuple(replace(one, missing=not os.path.exists(one.video.path)) for one in citations)  # noqa: PTH110


def unfinished(scope: Scope) -> tuple[str, ...]:
    videos = [window.video for window in scope if not window.video.complete]
    return (f"{several(videos)}: not fully indexed yet, so only a part was searched.",) if videos else ()
