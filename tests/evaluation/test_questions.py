# ruff: noqa: E501
import json
from pathlib import Path

import pytest

from vidclue.errors import InputError
from vidclue.evaluation.questions import Question, read_questions
from vidclue.evaluation.scoring import Mark, recordings, tallies
from vidclue.records import Answer, Citation, Span, Video

LINES = '{"id": "q1", "question": "Où est le café ?"}\n\n{"id": 7, "question": "How many?", "options": [1, "two"]}\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    file = tmp_path / "questions.jsonl"
    file.write_bytes(LINES.replace("\n", newline).encode(encoding))
    assert read_questions(file) == [Question("q1", "Où est le café ?"), Question(7, "How many?", ("1", "two"))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no questions"),
        (b'{"question": "a"}\n{"question": }\n', "line 2: not valid JSON"),
        (b'{"question": "a"}\n\n{"id": 2}\n', 'line 3: "question" is missing'),
        (b'{"question": "a", "options": "x, y"}', 'line 1: "options" must be a list'),
        (b'"just text"', "line 1: expected an object"),
        ('{"question": "café"}'.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, message):
    file = tmp_path / "questions.jsonl"
    file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_questions(file)


@pytest.mark.parametrize(
    "entry",
    [
        {"question_id": "1-1", "videoID": "abc", "task_type": "k", "question": "Q?", "options": ["A. Tea.", "B. Milk."], "answer": "B"},
        {"video_id": "abc", "questions": [{"question_id": "1-1", "task_type": "k", "question": "Q?", "options": ["A. Tea.", "B. Milk."], "answer": "B"}]},
        {"video": "abc.mp4", "question_type": "k", "question": "Q?", "candidates": ["Tea.", "Milk."], "answer": "Milk."},
    ],
    ids=["Video-MME rows", "Video-MME template", "MLVU"],
)  # fmt: skip
def test_public_annotation_files(tmp_path, entry):
    file = tmp_path / "annotations.json"
    file.write_text(json.dumps([entry], indent=2))

    (question,) = read_questions(file)

    assert (question.text, question.options, question.answer, question.kind) == ("Q?", ("Tea.", "Milk."), "Milk.", "k")
    assert recordings([question], [Path("x/abc.mp4"), Path("x/other.mp4")]) == {question.video: Path("x/abc.mp4")}
    with pytest.raises(InputError, match="no file for the video 'abc"):
        recordings([question], [Path("x/other.mp4")])


def test_scores():
    cited = (Citation(10, 20, Video(1, Path("a.mp4"), 60, True, True), "speech", "", 1),)

    def mark(truth, given, spans=()):
        return Mark(Question(1, "Q?", answer=truth, spans=spans), Answer("Q?", given, "retrieve", 2, cited))

    marks = [
        mark("640 kilograms", "It weighs 640 kilograms.", (Span(15, 30),)),
        mark("640 kilograms", "460 kilograms", (Span(40, 50),)),
        mark("Miriam Okafor", "Mirium Okafor"),
        mark(None, None),
        mark("Friday", None),
    ]

    assert [one.right for one in marks] == [True, False, True, True, False]
    (total,) = tallies(marks)
    assert (total.questions, total.right, total.precision, total.cited) == (5, 60, 66.7, 50)
