"""The whole path on real models and the sample video."""

import json

import pytest
from click.testing import CliRunner

from vidclue import Library
from vidclue.cli import cli
from vidclue.errors import InputError
from vidclue.records import Span

AMPLE = 60
"""Seconds. With this budget, a slow or busy machine gives the same answers."""


@pytest.fixture
def ask(sample_library):
    return lambda question, **given: sample_library.ask(question, **{"budget": AMPLE} | given)


@pytest.mark.parametrize(
    ("question", "expected", "source", "start", "end"),
    [
        ("Who leads the team that built the satellite?", "Daniel Foster", "speech", 16, 25),
        ("Why was the launch delayed?", "strong winds", "speech", 7, 16),
        ("How much does the satellite weigh?", "640 kilograms", "screen", 16, 25),
        ("What is the password?", "juniper", "screen", 46, 53),
        ("What colour is the saucer?", "red", "visual", 32, 39),
        ("What is shown 42 seconds in?", "cat", "visual", 39, 46),
        ("What is the title of the slide at 0:20?", "Mission Bluebird", "screen", 16, 25),
        ("What is said in the first five seconds?", "Welcome", "speech", 0, 7),
        ("When does the cat appear?", "0:39", "visual", 39, 46),
        ("What comes right after the coffee?", "cat", "visual", 39, 46),
        ("Which comes first, the cat or the rocket?", "rocket", "visual", 7, 16),
        ("Is the astronaut shown before or after the rocket?", "After", "visual", 7, 16),
        ("What does she say about the mascot?", "Pepper", "speech", 39, 46),
        ("Was the launch delayed?", "Yes", "speech", 7, 16),
        ("Does the satellite weigh 900 kilograms?", "No", "screen", 16, 25),
        ("Is there a cat in the video?", "Yes", "visual", 39, 46),
        ("How long is the cat shown?", "About 0:07, from 0:39", "visual", 39, 46),
        ("What is on the last slide?", "juniper", "screen", 46, 53),
    ],
)
def test_an_answer_cites_the_moment_that_shows_it(ask, question, expected, source, start, end):
    answer = ask(question)

    assert expected.lower() in answer.text.lower()
    assert answer.citations[0].source == source
    assert answer.citations[0].overlap(Span(start, end)) > 1


@pytest.mark.parametrize(
    ("question", "options", "expected"),
    [
        ("What colour is the astronaut's suit?", ["white", "orange", "blue"], "orange"),
        ("How long does the crew train?", ["six weeks", "eighteen months", "ten years"], "eighteen months"),
        ("Which scene is shown just before the cat?", ["a rocket", "a cup of coffee"], "a cup of coffee"),
        ("Which of these appears last?", ["a rocket", "a cat", "an astronaut"], "a cat"),
        ("Which of these is not shown?", ["a rocket", "a horse", "a cat"], "a horse"),
    ],
)
def test_an_option_comes_back_as_it_was_given(ask, question, options, expected):
    assert ask(question, options=options).text == expected


@pytest.mark.parametrize(
    "question",
    [
        "Who wrote Hamlet?",
        "How much does the rocket's fuel cost?",
        "What colour is the bicycle?",
        "When does a horse appear?",
        "Is Daniel Foster married?",
        "Did the rocket reach orbit?",
        "What did Grace Hopper say about the launch?",
    ],
)
def test_what_the_video_does_not_say_is_not_answered(ask, question):
    answer = ask(question)
    assert (answer.text, answer.citations) == (None, ())


def test_options_do_not_let_a_model_answer_from_memory(ask):
    assert ask("Who painted the Mona Lisa?", options=["Leonardo", "Picasso", "Monet"]).text is None


def test_the_length_of_the_recording_comes_from_its_clock(ask):
    assert ask("How long is this video?").text == "0:53."
    assert ask("How long is the clip?", options=["20 seconds", "1 minute", "5 minutes"]).text == "1 minute"


def test_a_time_past_the_end_is_named(ask):
    answer = ask("What is shown at 10:00?")
    assert answer.text is None
    assert "outside the recording" in answer.notes[0]


def test_a_range_keeps_other_moments_out(ask):
    assert ask("How much does the satellite weigh?", start="0:30").text is None
    assert ask("Who leads the team in the last ten seconds?").text is None


def test_a_count_comes_with_its_moments(ask):
    answer = ask("How many times is Daniel Foster mentioned?")
    assert answer.text.startswith("Twice")
    assert [16 < one.start < 25 for one in answer.citations] == [True, False]


def test_a_question_hops_through_a_name(ask):
    answer = ask("What is next to the office of the man who leads the team that built the satellite?")

    assert answer.route == "graph"
    assert "linked by Daniel Foster" in [step.text for step in answer.steps]
    for passage in (Span(16, 25), Span(32, 39)):
        assert any(passage.overlap(citation) > 1 for citation in answer.citations or answer.closest)


def test_a_written_answer_is_reported_as_it_is_made(ask):
    steps = []
    answer = ask("Explain why the launch was delayed", on_step=steps.append)

    pieces = [step.text for step in steps if step.kind == "token"]
    assert "wind" in answer.text
    assert len(pieces) > 1
    assert "".join(pieces) == answer.text


def test_writing_in_the_picture_is_read_again_at_full_size(sample_library, library_with_sample):
    with Library(overrides=["method.text=false"]) as library:  # So that what indexing read cannot answer.
        answer = library.ask("Which room number is written on the screen at 0:50?", budget=AMPLE)
    assert "214" in answer.text
    assert "ocr" in dict(answer.spent)


def test_the_paper_profile_answers_with_an_llm_as_router_and_planner(sample_library, library_with_sample):
    with Library(profile="paper") as library:
        answer = library.ask("Who leads the team?", budget=AMPLE)
    assert "Daniel Foster" in answer.text


def test_a_follow_up_uses_the_last_answer(ask):
    first = ask("Who leads the team?")
    assert ask("Where is his office?", history=[first]).question == "Where is Daniel Foster's office?"


def test_a_budget_that_runs_out_is_named(ask):
    answer = ask("What is on the saucer?", budget=0.001)
    assert answer.text is None
    assert any("budget" in note for note in answer.notes)


def test_a_caption_is_kept(ask, sample_library, sample_video):
    answer = ask("What is shown at 0:28?")
    assert sample_library.info(sample_video).captions > 0
    assert answer.text in [hit.text for hit in sample_library.search(f'"{answer.text}"')]


def test_chapters_and_overviews_cover_the_whole_length(ask, sample_library, sample_video):
    chapters = sample_library.summarize(sample_video)
    assert [chapter.start for chapter in chapters] == [0, *(chapter.end for chapter in chapters[:-1])]
    assert chapters[-1].end == sample_library.video(sample_video).duration
    assert len(chapters) > 2

    answer = ask("What is this video about?")
    assert answer.text
    assert answer.citations[0].start < 16 and answer.citations[-1].end > 39


@pytest.mark.parametrize("given", [{"options": ["only one"]}, {"options": ["a", " "]}, {"budget": 0}, {"route": "up"}])
def test_bad_arguments_are_refused(ask, given):
    with pytest.raises(InputError):
        ask("Who?", **given)


def test_search_finds_each_source_and_says_when_nothing_matches(sample_library, sample_video):
    for query, source, time in [
        ("strong winds", "speech", 12),
        ("juniper", "screen", 48),
        ("a tabby cat", "visual", 42),
    ]:
        best = sample_library.search(query)[0]
        assert (best.source, best.start <= time <= best.end) == (source, True)
    assert [hit.source for hit in sample_library.search("640")] == ["screen"]
    assert not sample_library.search("quantum chromodynamics")
    assert not sample_library.search('"winds strong"')
    assert 32 <= sample_library.search("", image=sample_library.thumbnail(sample_video, 35))[0].middle <= 39


def test_the_command_answers_a_file_of_questions_line_by_line(sample_library, library_with_sample, tmp_path):
    file = tmp_path / "questions.jsonl"
    file.write_text('{"id": "a", "question": "Who leads the team?"}\n{"id": 2, "question": "Who wrote Hamlet?"}\n')

    result = CliRunner().invoke(cli, ["ask", "--questions", str(file), "--json", "--explain"])

    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["answer"], first["route"]) == ("a", "Daniel Foster", "retrieve")
    assert {"video", "start", "end", "source", "text"} <= first["citations"][0].keys()
    assert 16 <= max(first["belief"], key=lambda belief: belief["value"])["start"] < 25
    assert (second["id"], second["answer"], second["citations"]) == (2, None, [])


def test_eval_scores_a_file(sample_library, library_with_sample, tmp_path):
    file = tmp_path / "known.jsonl"
    known = [("Who leads the team?", "Daniel Foster"), ("Who founded the centre?", "Ada Lovelace")]
    file.write_text("\n".join(json.dumps({"question": q, "answer": a, "video": "tour"}) for q, a in known))

    result = CliRunner().invoke(cli, ["eval", str(file), "--json"])

    assert json.loads(result.stdout)["scores"][-1]["right"] == 50
    assert "Ada Lovelace" in result.stderr


def test_chat_follows_on(sample_library, library_with_sample):
    result = CliRunner().invoke(
        cli, ["chat"], input="How much does the satellite weigh?\nWhat height will it circle at?\n"
    )
    assert "640 kilograms" in result.stdout
    assert "Taken as: What height will the satellite circle at?" in result.stderr
