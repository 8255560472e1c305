"""Print an answer, and how it was reached."""

from vidclue.cli.printing import one_line, show, show_citations, tell_notes
from vidclue.records import Answer, clock

QUOTE_CHARACTERS = 110


def show_answer(answer: Answer, explain: bool = False) -> None:
    show(answer.text or "The video does not say.", bold=True)
    if answer.citations or answer.closest:
        show("\nClosest:" if answer.closest else "")
    show_citations(answer.citations or answer.closest)
    tell_notes(answer.notes)
    if explain:
        _explain(answer)


def _explain(answer: Answer) -> None:
    show("")
    for step in answer.steps:
        place = f"{clock(step.window.start)}–{clock(step.window.end)}  " if step.window else ""
        score = "" if step.score is None else f"{step.score:.2f}  "
        text, lead, missing = one_line(step.text).partition(" (still missing")
        cut = text if len(text) <= QUOTE_CHARACTERS else text[: QUOTE_CHARACTERS - 1] + "…"
        show(f"{step.kind:9}{score}{place}{cut}{lead}{missing}")
    spent = ", ".join(f"{action} {seconds:.2f}" for action, seconds in answer.spent if seconds >= 0.005)
    show(f"{'time':9}{answer.seconds:.2f} s: {spent}")
