"""Score answers against known ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from rapidfuzz import fuzz

from vidclue.answering.lexicon import terms
from vidclue.errors import InputError
from vidclue.evaluation.questions import Question
from vidclue.indexing.words import words
from vidclue.records import Answer

LONGEST_RIGHT_ANSWER = 25
"""In words, unless the true answer is longer. Without a limit, quoting everything would always be right."""
CITATIONS_PER_SPAN = 3


@dataclass(frozen=True, slots=True)
class Mark:
    question: Question
    answer: Answer

    @property
    def right(self) -> bool:
        given, truth = self.answer.text, self.question.answer
        if given is None or truth is None or self.question.options:
            return given == truth
        said, wanted = terms(given) or words(given), terms(truth) or words(truth)
        numerals = {term for term in wanted if term[0].isdigit()}
        if len(words(given)) > max(LONGEST_RIGHT_ANSWER, 2 * len(words(truth))) or not numerals.issubset(said):
            return False
        return 2 * len(said) >= len(wanted) and fuzz.partial_ratio(" ".join(said), " ".join(wanted)) >= 80

    @property
    def cited(self) -> bool | None:
        """Whether the first few citations reach every true span. None when the question gives no spans."""
        spans = self.question.spans
        first = self.answer.citations[: CITATIONS_PER_SPAN * len(spans)]
        return all(any(span.overlap(citation) > 0 for citation in first) for span in spans) if spans else None


@dataclass(frozen=True, slots=True)
class Tally:
    """Shares are percentages. `precision` is the share right among the answers that were given."""

    kind: str
    questions: int
    right: float
    precision: float | None
    cited: float | None
    median_seconds: float


def tallies(marks: Sequence[Mark]) -> list[Tally]:
    """One for each kind of question, then one for them all."""
    groups = defaultdict(list)
    for mark in marks:
        groups[mark.question.kind].append(mark)
    return [_tally(kind, group) for kind, group in groups.items() if kind] + [_tally("all", marks)]


def _tally(kind: str, marks: Sequence[Mark]) -> Tally:
    return Tally(
        kind,
        len(marks),
        _percent(mark.right for mark in marks) or 0,
        _percent(mark.right for mark in marks if mark.answer.text is not None),
        _percent(cited for mark in marks if (cited := mark.cited) is not None),
        round(median(mark.answer.seconds for mark in marks), 2),
    )


def _percent(outcomes: Iterable[bool]) -> float | None:
    listed = list(outcomes)
    return round(100 * mean(listed), 1) if listed else None


def recordings(questions: Sequence[Question], files: Sequence[Path]) -> dict[str, Path]:
    """The file for each video that the questions name, by its name with or without the ending."""
    by_name = {name: file for file in files for name in (file.stem, file.name)}
    wanted = {question.video: Path(question.video).name for question in questions if question.video}
    if lacking := sorted(video for video, name in wanted.items() if name not in by_name):
        more = f" or for {len(lacking) - 1} more" if len(lacking) > 1 else ""
        raise InputError(f"There is no file for the video {lacking[0]!r}{more}. Name the folder that holds the videos.")
    return {video: by_name[name] for video, name in wanted.items()}
