"""The direct route: no retrieval, only a look at the moment in question."""

import re
from dataclasses import replace

import numpy as np

from vidclue.answering.forms import SAYING
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.seeing import look_at
from vidclue.answering.telling import Teller
from vidclue.answering.transcribing import read_closely
from vidclue.answering.wording import asks_for_writing, is_open_ended
from vidclue.indexing.words import words
from vidclue.records import Citation, Scope, Window

BRIEF_SECONDS = 30.0
AROUND_SECONDS = 10.0
"""How far from an instant speech still counts as said then."""
SLIDE_WORDS = 6
EVEN_FRAMES = 8
_ABOUT_SPEECH = re.compile(rf"\b(?:{SAYING}|saying|discussing|explaining|talking|speaking|quote)\b", re.IGNORECASE)
_ABOUT_TITLE = re.compile(r"\b(?:title|heading|topic|subject)\b", re.IGNORECASE)
_ABOUT_SCREEN = re.compile(r"\b(?:slide|title|heading|text|written|read)\b", re.IGNORECASE)


def is_brief(scope: Scope) -> bool:
    return len(scope) == 1 and scope[0].seconds <= BRIEF_SECONDS


def glance(inquiry: Inquiry) -> Verdict:
    """Answer from one brief window."""
    question, (window,) = inquiry.question, inquiry.scope
    frames = np.flatnonzero(inquiry.open_frames).tolist()
    about_screen, about_speech = _ABOUT_SCREEN.search(question), _ABOUT_SPEECH.search(question)
    general = is_open_ended(question)
    if general and not inquiry.options:
        about_title = _ABOUT_TITLE.search(question)
        shown = _screen_text(inquiry) if about_screen or about_title or not about_speech else Verdict()
        if shown and (about_screen or about_title or len(words(shown.text or "")) >= SLIDE_WORDS):
            return shown
        if not about_screen and (about_speech or about_title or not frames):
            return _speech(inquiry, window)
    if about_speech or about_screen or not frames or not (general or inquiry.intent.seen):
        margin = max(0, AROUND_SECONDS - window.seconds / 2)
        wider = replace(inquiry, scope=(Window(window.start - margin, window.end + margin, window.video),))
        told = Teller(wider, brief=True).answer()
        if told or about_speech or not frames:
            return told
    if about_screen or asks_for_writing(question):
        return read_closely(inquiry)
    if not (general or inquiry.may_be_seen):
        return Verdict()
    frames.sort(key=lambda frame: (-window.overlap(inquiry.timeline.frames[frame]), frame))
    return look_at(inquiry, frames, [1] * len(frames))


def sample_evenly(inquiry: Inquiry) -> Verdict:
    """With no moment to look at and no retrieval, all that is left is to look here and there."""
    frames = np.flatnonzero(inquiry.open_frames)
    if not len(frames) or not inquiry.may_be_seen:
        return Verdict()
    elapsed = np.cumsum([inquiry.timeline.frames[frame].seconds for frame in frames.tolist()])
    even = frames[np.searchsorted(elapsed, (np.arange(EVEN_FRAMES) + 0.5) * elapsed[-1] / EVEN_FRAMES)]
    chosen = list(dict.fromkeys(even.tolist()))
    return look_at(inquiry, chosen, [0] * len(chosen), together=True)


def _screen_text(inquiry: Inquiry) -> Verdict:
    (window,) = inquiry.scope
    shown = inquiry.timeline.records[window.video.id].findings.screen_texts
    best = max(shown, key=lambda screen: (window.overlap(screen), screen.start), default=None)
    if best is None or window.overlap(best) < window.seconds / 2 or not inquiry.settings.text:
        return Verdict()
    start = max(best.start, window.start - AROUND_SECONDS / 2)
    citation = Citation(start, min(best.end, window.end + AROUND_SECONDS / 2), window.video, "screen", best.text, 1)
    titled = _ABOUT_TITLE.search(inquiry.question)
    return Verdict(best.text.partition("\n")[0] if titled else best.text, (citation,))


def _speech(inquiry: Inquiry, window: Window) -> Verdict:
    spoken = inquiry.timeline.records[window.video.id].findings.utterances if inquiry.settings.text else ()
    said = [u for u in spoken if (window.overlap(u) > u.seconds / 2 if window.seconds else window.overlap(u) > -4)]
    said = said or [u for u in spoken if window.overlap(u) >= 0]
    quotes = [f"{u.speaker}: {u.text}" if u.speaker else u.text for u in said]
    cited = (Citation(u.start, u.end, window.video, "speech", quote, 1) for u, quote in zip(said, quotes, strict=True))
    return Verdict(" ".join(quotes) or None, tuple(cited))
