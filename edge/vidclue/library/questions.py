"""The checks on a question before it is asked, and on its citations afterwards."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from vidclue.errors import InputError
from vidclue.library.reports import several
from vidclue.records import SOURCES, Citation, Scope, Source

LONGEST_QUESTION = 2000
"""Characters."""


def check(question: str, options: Sequence[str] = ()) -> None:
    if not question.strip():
        raise InputError("The question is empty. Say what to look for.")
    if re.search("[\ud800-\udfff]", "".join((question, *options))):
        raise InputError("The question is not valid Unicode. Check that your terminal uses UTF-8.")
    if (longest := max(map(len, (question, *options)))) > LONGEST_QUESTION:
        raise InputError(f"The question has {longest} characters, above the limit of {LONGEST_QUESTION}. Shorten it.")


def check_search(sources: Sequence[Source], limit: int) -> None:
    if not sources or not set(sources) <= set(SOURCES):
        raise InputError(f"The sources are {sources!r}. Choose from {', '.join(SOURCES)}.")
    if limit < 1:
        raise InputError(f"The limit is {limit}. Ask for one hit or more.")


def located(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """Each with whether its file is gone."""
    return tuple(replace(one, missing=not os.path.exists(one.video.path)) for one in citations)  # noqa: PTH110


def unfinished(scope: Scope) -> tuple[str, ...]:
    videos = [window.video for window in scope if not window.video.complete]
    return (f"{several(videos)}: not fully indexed yet, so only a part was searched.",) if videos else ()
