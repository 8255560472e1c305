"""The three routes, and the escalation from one to the next."""

from dataclasses import replace
from typing import Literal

from vidclue.answering.chronology import settle
from vidclue.answering.direct import glance, is_brief, sample_evenly
from vidclue.answering.events import locate, strongest
from vidclue.answering.facets import facets, verbatim
from vidclue.answering.forms import Form, about_playback, form, perhaps_about_playback, which_end
from vidclue.answering.inquiry import MAYBE_SEEN, Inquiry, Verdict
from vidclue.answering.moments import TimePhrase, time_phrase
from vidclue.answering.overview import overview
from vidclue.answering.seeing import see
from vidclue.answering.telling import Teller
from vidclue.answering.transcribing import read_closely
from vidclue.answering.wording import asks_for_summary, asks_for_writing, asks_what_is_absent, is_open_ended
from vidclue.records import Scope, Span, Step, Window, clock

CAUTION_WHEN_SEEN = 3.0
EXTREMITY_SECONDS = 8.0
"""How much of either end is looked at for "the first topic" or "the last scene"."""


def investigate(inquiry: Inquiry) -> Verdict:
    """Keep to the time that the question names, unless that fails and the wording may have meant something else."""
    general = is_open_ended(inquiry.question) and not asks_for_summary(inquiry.question) and not inquiry.options
    if general and inquiry.settings.timeline and (end := which_end(inquiry.question)):
        return _answer_in(inquiry, inquiry.question, _extremity(inquiry.scope, end))
    phrase = time_phrase(inquiry.question) if inquiry.settings.timeline else None
    if phrase is None:
        return answer(faceted(inquiry, inquiry.question))
    scope, trace = _narrowed(inquiry.scope, phrase), inquiry.trace
    verdict = answer(faceted(replace(inquiry, scope=scope), phrase.replaced())) if scope else Verdict()
    if verdict.text or phrase.certain or inquiry.intent.seen or is_open_ended(phrase.replaced()) or trace.fixed:
        trace.notes[:0] = _understood(phrase, scope, inquiry.scope)
        return verdict
    trace.escalate("retrieve", f"nothing answers it {phrase.text}")
    return answer(faceted(inquiry, inquiry.question))


def faceted(inquiry: Inquiry, question: str) -> Inquiry:
    settings = inquiry.settings
    with inquiry.budget.timing("plan"):
        planner = inquiry.engines.llm if settings.planner == "llm" else None
        found = facets(question, inquiry.options, planner) if settings.facets else [verbatim(question)]
    for facet in found:
        inquiry.trace.report(Step("facet", f"words: {' '.join(facet.terms)}; picture: {facet.scene}"))
    return replace(inquiry, question=question, facets=found)


def answer(inquiry: Inquiry) -> Verdict:
    settings, trace = inquiry.settings, inquiry.trace
    if asks_for_summary(inquiry.question):
        return overview(inquiry)
    if is_brief(inquiry.scope) and (trace.route == "direct" or is_open_ended(inquiry.question)):
        return glance(inquiry) or retrieve(inquiry)
    if not settings.retrieval or (trace.fixed and trace.route == "direct"):
        return sample_evenly(inquiry)
    shape = form(inquiry.question, bool(inquiry.options)) if settings.timeline else None
    if shape and (verdict := _on_the_timeline(inquiry, shape)) is not None:
        return verdict
    if inquiry.options and asks_what_is_absent(inquiry.question):
        return _least_present(inquiry)
    if inquiry.intent.kind == "overview" or is_open_ended(inquiry.question):
        return overview(inquiry)
    if trace.route == "direct":
        trace.escalate("retrieve", "there is no one moment to look at")
    return retrieve(inquiry)


def _on_the_timeline(inquiry: Inquiry, shape: Form) -> Verdict | None:
    """None leaves the question to retrieval, as one about the subject and not about the player's clock."""
    if not about_playback(inquiry.question):
        if not (inquiry.intent.sight > MAYBE_SEEN or perhaps_about_playback(inquiry.question)):
            return None
        if told := Teller(inquiry, brief=True).answer(CAUTION_WHEN_SEEN):
            return told
    return settle(inquiry, shape, lambda asked, window: _answer_in(inquiry, asked, window))


def retrieve(inquiry: Inquiry) -> Verdict:
    """Text first, since it is cheap. Then a closer reading of the screen, and then the VLM."""
    teller = Teller(inquiry)
    doubtful = inquiry.intent.seen or bool(inquiry.options)
    verdict = teller.answer(CAUTION_WHEN_SEEN if doubtful else 0)
    if not verdict and inquiry.open_frames.any():
        if asks_for_writing(inquiry.question):
            verdict = read_closely(inquiry)
        if not verdict and inquiry.may_be_seen:
            verdict = see(inquiry)
    if not verdict and doubtful:
        verdict = teller.answer() or verdict
    return verdict if verdict.evidence else teller.closest()


def _answer_in(inquiry: Inquiry, question: str, window: Window) -> Verdict:
    narrowed = faceted(replace(inquiry, scope=(window,)), question)
    return glance(narrowed) or retrieve(narrowed)


def _extremity(scope: Scope, end: Literal["first", "last"]) -> Window:
    if end == "first":
        return replace(scope[0], end=min(scope[0].end, scope[0].start + EXTREMITY_SECONDS))
    return replace(scope[-1], start=max(scope[-1].start, scope[-1].end - EXTREMITY_SECONDS))


def _least_present(inquiry: Inquiry) -> Verdict:
    """The evidence for what is absent is that the other options are there."""
    located = locate(inquiry, inquiry.options, spoken=not inquiry.open_frames.any())
    found = {option: strongest(all_).citation for option, all_ in zip(inquiry.options, located, strict=True) if all_}
    least = min(inquiry.options, key=lambda option: found[option].score if option in found else 0)
    others = tuple(citation for option, citation in found.items() if option != least)
    return Verdict(least if len(others) == len(inquiry.options) - 1 else None, others)


def _narrowed(scope: Scope, phrase: TimePhrase) -> Scope:
    windows = []
    for window in scope:
        span = phrase.span(window.video.duration)
        if window.overlap(span) > 0 or (not span.seconds and window.overlap(span) == 0):
            # A player at the very end still shows the last frame.
            start = min(max(window.start, span.start), window.video.duration - 0.01)
            windows.append(Window(start, min(window.end, span.end) if span.seconds else start, window.video))
    return tuple(windows)


def _understood(phrase: TimePhrase, narrowed: Scope, scope: Scope) -> list[str]:
    def written(span: Span) -> str:
        return f"{clock(span.start)} to {clock(span.end)}" if span.seconds else clock(span.start)

    if not narrowed:
        return [f'"{phrase.text}" lies outside the recording, which runs from {written(scope[0])}.']
    several = f" in {narrowed[0].video.path.name}, and likewise in the other videos" if len(narrowed) > 1 else ""
    plain = not several and phrase.text.endswith(written(narrowed[0]))
    return [] if plain else [f'"{phrase.text}" was taken as {written(narrowed[0])}{several}.']
