"""Turn a verdict into an answer that also says what was not examined."""

from collections.abc import Iterator

import numpy as np

from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.records import Answer, Belief, Step, clock

LISTED_GAPS = 5
_SUBJECTS = {"speech": "the sound", "screen": "the picture", "visual": "the picture"}
_CAUSES = {"damaged": "is damaged", "unindexed": "is not indexed yet"}


def conclude(inquiry: Inquiry, verdict: Verdict | None) -> Answer:
    trace, budget = inquiry.trace, inquiry.budget
    verdict = Verdict() if verdict is None else verdict
    notes = [*trace.notes, *unexamined(inquiry)]
    if budget.ran_out:
        notes.append(f"The budget of {budget.seconds:g} s ran out before every lead was followed.")
    if verdict.text and verdict.text.startswith(trace.streamed):
        trace.report(Step("token", verdict.text.removeprefix(trace.streamed)))
    trace.report(Step("answer", verdict.text or "The video does not say."))
    return Answer(
        inquiry.question,
        verdict.text,
        trace.route,
        budget.elapsed,
        citations=verdict.evidence if verdict else (),
        closest=() if verdict else verdict.evidence,
        notes=tuple(dict.fromkeys(notes)),
        steps=tuple(trace.steps),
        belief=_belief(inquiry, verdict),
        spent=tuple(sorted(budget.spent.items(), key=lambda entry: -entry[1])),
    )


def unexamined(inquiry: Inquiry) -> Iterator[str]:
    gaps = dict.fromkeys(
        f"Not examined: {_SUBJECTS[gap.source]} of {window.video.path.name} "
        f"{_CAUSES[gap.cause]} from {clock(gap.start)} to {clock(gap.end)}."
        for window in inquiry.scope
        for gap in inquiry.timeline.records[window.video.id].findings.gaps
        # What a cut-off file lost lies past its end.
        if window.overlap(gap) > 0 or gap.end > window.end >= window.video.duration
    )
    yield from list(gaps)[:LISTED_GAPS]
    if len(gaps) > LISTED_GAPS:
        yield f"Not examined: {len(gaps) - LISTED_GAPS} more ranges. `vidclue info` lists them."


def _belief(inquiry: Inquiry, verdict: Verdict) -> tuple[Belief, ...]:
    """The loop's belief, with the cited moments at their own scores: not every route runs the loop."""
    timeline, trace = inquiry.timeline, inquiry.trace
    values = np.zeros(len(timeline.segments)) if trace.belief is None else trace.belief.copy()
    cited = {timeline.node(citation.video, citation): citation.score for citation in verdict.evidence}
    for node, score in cited.items():
        values[node] = max(values[node], score)
    placed = zip(timeline.segments.items, timeline.segments.videos, np.clip(values, 0, 1).tolist(), strict=True)
    return tuple(
        Belief(segment.start, segment.end, video, value, node in trace.visited or node in cited)
        for node, (segment, video, value) in enumerate(placed)
    )
