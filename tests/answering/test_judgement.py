"""The parts of answering that need no model."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from vidclue.answering import budget as budgets
from vidclue.answering.budget import Budget, Rates
from vidclue.answering.chapters import merge
from vidclue.answering.followup import resolve
from vidclue.answering.lexicon import Lexicon, terms
from vidclue.answering.router import read_examples, route
from vidclue.answering.search import distinct
from vidclue.answering.support import supported
from vidclue.answering.wording import asked_attribute, asks_what_is_absent, quoted_person
from vidclue.profile.method import Costs
from vidclue.records import Answer, Citation, Match, Video

REPOSITORY = Path(__file__).parents[2]


def test_the_router_is_right_on_questions_that_it_was_not_trained_on():
    unseen = read_examples((REPOSITORY / "benchmarks/router_questions.txt").read_text("utf-8"))
    trained = read_examples((REPOSITORY / "edge/vidclue/answering/router_examples.txt").read_text("utf-8"))
    assert len(unseen) >= 150
    assert not unseen.keys() & trained.keys()
    assert np.mean([route(question).route == truth.route for question, truth in unseen.items()]) >= 0.85


@pytest.mark.parametrize(
    ("answer", "sound"),
    [
        ("The ferry left at nine because of fog.", True),
        ("It left at 9, because of the fog.", True),
        ("Captain Ilse Marten blamed the fog.", True),
        ("The ferry left at ten because of fog.", False),
        ("Captain Ahab blamed the fog.", False),
        ("The engine broke down and had to be repaired.", False),
        ("The ferry was late.", False),
    ],
)
def test_an_answer_needs_its_names_numbers_and_substance_in_the_quote(answer, sound):
    quote = "The ferry left at nine. Captain Ilse Martin blamed the fog."
    assert supported(answer, quote, "Why was the ferry late?") is sound


def test_not_does_not_always_ask_for_the_false_option():
    assert asks_what_is_absent("Which of these is not shown in the video?")
    assert not asks_what_is_absent("Why did she not sign the contract?")


@pytest.mark.parametrize(
    ("question", "attribute"),
    [
        ("What is the name of the head gardener of the estate?", "head gardener"),
        ("The hall has how many doors?", "doors"),
        ("How deep is the well?", "deep"),
        ("Who painted the ceiling?", "painted"),
        ("Which river is crossed?", ""),
    ],
)
def test_the_attribute_that_a_question_asks_for(question, attribute):
    assert asked_attribute(question).strip() == attribute


def test_the_person_whose_words_are_asked_for():
    assert quoted_person("What did Alice Wong say about hiring?") == "Alice Wong"
    assert quoted_person("What does the speaker say about Alice?") is None


def test_a_misheard_name_is_found_but_another_word_is_not():
    lexicon = Lexicon(["Then Kerenski fled the city.", "The harvests failed twice."])
    assert lexicon.holds(terms("Kerensky harvest railway")).tolist() == [[True, False], [False, True], [False, False]]


@pytest.mark.parametrize(
    ("before", "answered", "question", "meant"),
    [
        ("Who leads the team?", "Daniel Foster", "Where is his office?", "Where is Daniel Foster's office?"),
        ("What colour is the van?", "White", "Where is it parked?", "Where is the van parked?"),
        ("What colour is the van?", "White", "And the bus?", "What colour is the bus?"),
        ("When was the launch delayed?", "Monday", "Why?", "Why was the launch delayed?"),
        ("Who leads the team?", "Daniel Foster", "What happens next?", "What is said between 0:21 and 0:32?"),
        ("Who leads the team?", "Daniel Foster", "What is the password?", "What is the password?"),
    ],
)
def test_a_follow_up_is_filled_in_from_the_last_exchange(before, answered, question, meant):
    cited = Citation(10, 20, Video(1, Path("a.mp4"), 60, True, True), "speech", "", 1)
    assert resolve(question, [Answer(before, answered, "retrieve", 0, (cited,))]) == meant


class Clock:
    now = 0.0

    def perf_counter(self):
        return self.now


def test_the_budget_does_not_charge_loading_and_learns_what_actions_cost(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(budgets, "time", clock)
    budget = Budget(5, Rates(Costs(look=1), learning=0.5))

    with budget.spending("look"):
        clock.now += 9
    assert (budget.left, budget.spent["load"], budget.ran_out) == (4, 8, False)

    with budget.spending("look"):
        clock.now += 3
    assert budget.cost("look") == 2 * budgets.CAUTION
    assert not budget.affords(budget.cost("look"))
    assert budget.ran_out


@pytest.mark.parametrize("seed", range(10))
def test_chapters_cover_every_node_and_break_where_the_subject_does(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(2, 12, size=5)
    vectors = np.repeat(np.eye(5), sizes, axis=0) + random.normal(0, 0.03, (sizes.sum(), 5))

    runs = merge(vectors, random.uniform(5, 30, sizes.sum()).tolist(), 5)

    assert runs == [range(start, stop) for start, stop in pairwise([0, *np.cumsum(sizes)])]


def test_neighbouring_frames_are_one_hit():
    frames = [
        Match(start, start + 1, 1, "visual", score) for start, score in [(10, 0.6), (11, 0.9), (12, 0.7), (50, 0.8)]
    ]
    other_video = Match(11, 12, 2, "visual", 0.5)

    hits = distinct([*frames, other_video])

    assert [(hit.video_id, hit.start, hit.end, hit.score) for hit in hits] == [
        (1, 10, 13, 0.9),
        (1, 50, 51, 0.8),
        (2, 11, 12, 0.5),
    ]
