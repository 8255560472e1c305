"""Answer when, how often, how long and in what order, from where things lie on the timeline."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from vidclue.answering.durations import COUNT, count
from vidclue.answering.events import OFFERED_ABOVE, SHOWN_ABOVE, Occurrence, locate, strongest, utterances
from vidclue.answering.forms import SAYING, Beside, Compare, Count, Form, Length, Order, When, event
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.moments import time_phrase
from vidclue.records import Span, Window, clock

LISTED_TIMES = 10
SAME_DISCUSSION_SECONDS = 30.0
BESIDE_SECONDS = 15.0
_SMALL_COUNTS = {"never": 0, "none": 0, "once": 1, "twice": 2, "thrice": 3}


def settle(inquiry: Inquiry, form: Form, answer_in: Callable[[str, Window], Verdict]) -> Verdict:
    """`answer_in` answers a question about a range, for "what does she pick up after…"."""
    match form:
        case When():
            return _when(inquiry, form)
        case Count():
            return _count(inquiry, form)
        case Length():
            return _length(inquiry, form)
        case Order():
            return _order(inquiry, form)
        case Compare():
            return _compare(inquiry, form)
        case Beside():
            return _beside(inquiry, form, answer_in)


def _spoken(inquiry: Inquiry) -> bool:
    return re.search(rf"\b(?:{SAYING}|topics?|subjects?)\b", inquiry.question, re.IGNORECASE) is not None


def _cited(text: str | None, occurrences: Sequence[Occurrence]) -> Verdict:
    return Verdict(text, tuple(dict.fromkeys(occurrence.citation for occurrence in occurrences)))


def _listing(parts: Sequence[str], last: str = " and ") -> str:
    return ", ".join(parts[:-1]) + last + parts[-1] if len(parts) > 1 else parts[0]


def _times(inquiry: Inquiry, occurrences: Sequence[Occurrence]) -> str:
    named = len(inquiry.timeline.records) > 1
    times = list(dict.fromkeys(clock(o.start) + (f" in {o.video.path.name}" if named else "") for o in occurrences))
    more = [f"{len(times) - LISTED_TIMES} more"] if len(times) > LISTED_TIMES else []
    return _listing(times[:LISTED_TIMES] + more)


def _discussions(occurrences: Sequence[Occurrence]) -> list[Occurrence]:
    """Passages close together are one discussion of a subject, cited where it opens."""
    joined: list[Occurrence] = []
    for found in occurrences:
        told = found.citation.source != "visual"
        if told and joined and joined[-1].video == found.video and joined[-1].overlap(found) > -SAME_DISCUSSION_SECONDS:
            joined[-1] = replace(joined[-1], end=max(found.end, joined[-1].end))
        else:
            joined.append(found)
    return joined


def _when(inquiry: Inquiry, form: When) -> Verdict:
    found = _discussions(locate(inquiry, [form.event], _spoken(inquiry))[0])
    if not found:
        return Verdict()
    found = {"first": found[:1], "last": found[-1:], "every": found}[form.which]
    if not inquiry.options:
        return _cited(f"At {_times(inquiry, found)}.", found)
    best = strongest(found)
    timed = {o: p.span(best.video.duration) for o in inquiry.options if (p := time_phrase(o) or time_phrase(f"at {o}"))}
    return _cited(max(timed, key=lambda option: timed[option].overlap(best), default=None), [best])


def _count(inquiry: Inquiry, form: Count) -> Verdict:
    spoken = _spoken(inquiry)
    found = (spoken and utterances(inquiry, form.event)) or _discussions(locate(inquiry, [form.event], spoken)[0])
    if not found:
        return Verdict()
    if inquiry.options:
        return _cited(next((option for option in inquiry.options if _number(option) == len(found)), None), found)
    amount = {1: "Once", 2: "Twice"}.get(len(found), f"{len(found)} times")
    return _cited(f"{amount}: at {_times(inquiry, found)}.", found)


def _length(inquiry: Inquiry, form: Length) -> Verdict:
    found = _discussions(locate(inquiry, [form.event], _spoken(inquiry))[0]) if form.event else []
    seconds = sum(stretch.seconds for stretch in (found if form.event else inquiry.scope))
    if not seconds:
        return Verdict()
    if inquiry.options:
        timed = {option: phrase for option in inquiry.options if (phrase := time_phrase(f"the first {option}"))}
        return _cited(min(timed, key=lambda o: abs(timed[o].span(math.inf).end - seconds), default=None), found)
    if not found:
        return Verdict(f"{clock(seconds)}.")
    return _cited(f"About {clock(seconds)}{' in all' * (len(found) > 1)}, from {_times(inquiry, found)}.", found)


def _number(option: str) -> float | None:
    found = re.search(rf"\b(?:{'|'.join(_SMALL_COUNTS)}|{COUNT})", option.lower())
    return None if found is None else _SMALL_COUNTS[found[0]] if found[0] in _SMALL_COUNTS else count(found[0])


def _placed(inquiry: Inquiry, events: Sequence[str]) -> dict[str, Occurrence]:
    """Where each event is clearest, in time order. Those that are nowhere are left out, and a note says so."""
    located = dict(zip(events, locate(inquiry, events, _spoken(inquiry), OFFERED_ABOVE), strict=True))
    inquiry.trace.notes += [f"Not found: {name}." for name, found in located.items() if not found]
    placed = {name: strongest(found) for name, found in located.items() if found}
    return dict(sorted(placed.items(), key=lambda pair: pair[1].order))


def _order(inquiry: Inquiry, form: Order) -> Verdict:
    if form.which == "all" and inquiry.options:
        return _sequence(inquiry)
    placed = _placed(inquiry, inquiry.options or form.events)
    ordered = list(placed)[::-1] if form.which == "last" else list(placed)
    if len(ordered) < 2:
        return _cited(None, list(placed.values()))
    named = [f"{name} ({clock(placed[name].start)})" for name in ordered]
    text = ", then ".join(named) if form.which == "all" else named[0]
    return _cited(ordered[0] if inquiry.options else f"{text[0].upper()}{text[1:]}.", [placed[n] for n in ordered])


def _sequence(inquiry: Inquiry) -> Verdict:
    """Each option lists events. The one with the fewest pairs out of order wins."""
    lists = {
        o: [event(e).lower() for e in re.split(r",? (?:and )?then |, | ?(?:->|→|;) ?", o)] for o in inquiry.options
    }
    placed = _placed(inquiry, list(dict.fromkeys(name for names in lists.values() for name in names)))

    def disorder(option: str) -> int:
        places = [list(placed).index(name) for name in lists[option] if name in placed]
        return sum(early > late for at, early in enumerate(places) for late in places[at + 1 :])

    return _cited(min(lists, key=disorder) if len(placed) > 1 else None, list(placed.values()))


def _compare(inquiry: Inquiry, form: Compare) -> Verdict:
    placed = _placed(inquiry, [form.event, form.other])
    if len(placed) < 2:
        return _cited(None, list(placed.values()))
    direction = -1 if next(iter(placed)) == form.event else 1
    word = (
        ("Before" if direction < 0 else "After") if form.claim is None else "Yes" if direction == form.claim else "No"
    )
    chosen = next((option for option in inquiry.options if re.search(rf"\b{word}\b", option, re.IGNORECASE)), None)
    reason = ", then ".join(f"{name} at {clock(found.start)}" for name, found in placed.items())
    return _cited(chosen if inquiry.options else f"{word}: {reason}.", list(placed.values()))


def _beside(inquiry: Inquiry, form: Beside, answer_in: Callable[[str, Window], Verdict]) -> Verdict:
    floor = OFFERED_ABOVE if inquiry.options else SHOWN_ABOVE
    anchors, *offered = locate(inquiry, [form.anchor, *inquiry.options], _spoken(inquiry), floor)
    if not anchors:
        inquiry.trace.notes.append(f"Not found: {form.anchor}.")
        return Verdict()
    clearest = strongest(anchors)
    anchor = max(_discussions(anchors), key=lambda whole: (whole.video == clearest.video, whole.overlap(clearest)))
    away = [
        (distance, option, found)
        for option, occurrences in zip(inquiry.options, offered, strict=True)
        for found in occurrences
        if found.support > strongest(occurrences).support - 1
        if found.video == anchor.video and not found.start <= anchor.citation.middle <= found.end
        if (distance := form.direction * (found.citation.middle - anchor.citation.middle)) > 0
    ]
    if away:
        _, option, found = min(away, key=lambda entry: entry[0])
        return _cited(option, [found, anchor])
    span = _adjoining(inquiry, anchor, form.direction)
    if span is None:
        inquiry.trace.notes.append(f"Nothing comes {'before' if form.direction < 0 else 'after'} {form.anchor}.")
        return _cited(None, [anchor])
    verdict = answer_in(form.asked, Window(span.start, span.end, anchor.video))
    return replace(verdict, evidence=(*verdict.evidence, anchor.citation))


def _adjoining(inquiry: Inquiry, anchor: Occurrence, direction: int) -> Span | None:
    """The next seconds in a direction, up to the far end of the scene that they begin in."""
    edge = anchor.end if direction > 0 else anchor.start
    segments = inquiry.timeline.records[anchor.video.id].structure.segments
    probe = edge + direction
    scene = next((segment.scene for segment in segments if segment.start <= probe < segment.end), None)
    if scene is None:
        return None
    extent = [segment for segment in segments if segment.scene == scene]
    if direction > 0:
        return Span(max(edge, extent[0].start), min(edge + BESIDE_SECONDS, extent[-1].end))
    return Span(max(edge - BESIDE_SECONDS, extent[0].start), min(edge, extent[-1].end))
