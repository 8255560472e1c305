"""Cut speech and screen text into passages, each under the title that was on screen."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from vidclue.engines.roles import TextEncoder
from vidclue.indexing.words import sentences, words
from vidclue.records import Passage, ScreenText, Source, Span, Utterance

SPEECH_SECONDS = 15.0
"""Sentences join a passage while it stays this short, so that a citation is quick to watch."""
PAUSE_SECONDS = 2.5
SCREEN_WORDS = 60
TITLE_WORDS = 12


@dataclass(frozen=True, slots=True)
class Draft(Span):
    """A passage without its vector."""

    source: Source
    text: str
    heading: str = ""


def title(screen: ScreenText) -> str:
    first = screen.text.partition("\n")[0]
    return first if len(words(first)) <= TITLE_WORDS else ""


def headings(screen_texts: Iterable[ScreenText]) -> list[ScreenText]:
    """Each title, for as long as it stays on screen."""
    return join_repeats(replace(screen, text=title(screen)) for screen in screen_texts if title(screen))


def join_repeats(screen_texts: Iterable[ScreenText]) -> list[ScreenText]:
    """Text that stays on screen while other text changes, or across the edge of two parts, becomes one record."""
    joined: list[ScreenText] = []
    latest: dict[str, int] = {}
    for screen in screen_texts:
        at = latest.get(screen.text)
        if at is not None and screen.start - joined[at].end < 1:
            joined[at] = replace(joined[at], end=max(screen.end, joined[at].end))
        else:
            latest[screen.text] = len(joined)
            joined.append(screen)
    return joined


def heading_at(titles: Sequence[ScreenText], time: float) -> str:
    at = bisect_right(titles, time, key=lambda shown: shown.start) - 1
    return titles[at].text if at >= 0 and time <= titles[at].end else ""


def speech_passages(utterances: Iterable[Utterance], titles: Sequence[ScreenText]) -> list[Draft]:
    drafts: list[Draft] = []
    speaker = ""
    for said in utterances:
        heading = heading_at(titles, said.middle)
        last = drafts[-1] if drafts else None
        if (
            last
            and (said.speaker, heading) == (speaker, last.heading)
            and said.start - last.end < PAUSE_SECONDS
            and said.end - last.start <= SPEECH_SECONDS
        ):
            drafts[-1] = replace(last, end=max(last.end, said.end), text=f"{last.text} {said.text}")
        else:
            text = f"{said.speaker}: {said.text}" if said.speaker else said.text
            drafts.append(Draft(said.start, said.end, "speech", text, heading))
        speaker = said.speaker
    return drafts


def screen_passages(screen_texts: Iterable[ScreenText], titles: Sequence[ScreenText]) -> list[Draft]:
    pieces = [replace(screen, text=piece) for screen in screen_texts for piece in _pieces(screen)]
    bodies = [Draft(p.start, p.end, "screen", p.text, heading_at(titles, p.middle)) for p in join_repeats(pieces)]
    return [Draft(shown.start, shown.end, "screen", shown.text) for shown in titles] + bodies


def _pieces(screen: ScreenText) -> Iterator[str]:
    """What stands under the title, in runs of whole sentences."""
    piece = ""
    for block in screen.text.splitlines()[bool(title(screen)) :]:
        for place, sentence in enumerate(sentences(block)):
            if piece and len(words(piece + " " + sentence)) > SCREEN_WORDS:
                yield piece
                piece = ""
            piece += ((" " if place else "\n") if piece else "") + sentence
    if piece:
        yield piece


def titled(heading: str, text: str) -> str:
    """A passage as the models read it. Its heading often names what it only calls "he" or "it"."""
    return f"{heading}. {text}" if heading else text


def embed(drafts: Sequence[Draft], encoder: TextEncoder) -> tuple[Passage, ...]:
    vectors = encoder.embed_passages([titled(draft.heading, draft.text) for draft in drafts])
    return tuple(
        Passage(draft.start, draft.end, draft.source, draft.text, vector, draft.heading)
        for draft, vector in zip(drafts, vectors, strict=True)
    )
