import random

import pytest

from vidclue.answering.forms import Beside, Compare, Count, Order, When, about_playback, form
from vidclue.answering.moments import time_phrase
from vidclue.records import Span

HOUR = 3600


@pytest.mark.parametrize(
    ("wording", "start", "end"),
    [
        ("What is shown at 1:05?", 65, 65),
        ("at 00:12:30 who is there?", 750, 750),
        ("What is on screen at 2m30s?", 150, 150),
        ("What happens two and a half minutes in?", 150, 150),
        ("What happens a minute and a half into the video?", 90, 90),
        ("Who speaks half an hour in?", 1800, 1800),
        ("What is there at the 5-minute mark?", 300, 300),
        ("What is there around minute twelve?", 720, 720),
        ("What is visible ninety-five seconds into the clip?", 95, 95),
        ("At 5 min 10, what is on the counter?", 310, 310),
        ("What do we see after 4 minutes, 20 seconds?", 260, 260),
        ("What appears 10 seconds before the end?", 3590, 3590),
        ("What is shown halfway through?", 1800, 1800),
        ("What is said between 1:00 and 2:30?", 60, 150),
        ("What is said from 2 to 4 minutes?", 120, 240),
        ("Summarise 10:00-12:00", 600, 720),
        ("What is covered in minutes 3 to 5?", 180, 300),
        ("What was decided in the last five minutes?", 3300, 3600),
        ("Who speaks in the first minute of the meeting?", 0, 60),
        ("What is shown in the 3rd minute?", 120, 180),
        ("What is covered in the second half of the lecture?", 1800, 3600),
        ("Is tax mentioned after 45:00?", 2700, 3600),
        ("Does anyone arrive before the 10 minute mark?", 0, 600),
        ("What is shown at the very end?", 3580, 3600),
        ("How does the video begin?", 0, 20),
        ("Was sieht man bei 3:20?", 200, 200),
    ],
)
def test_a_time_is_understood_however_it_is_written(wording, start, end):
    assert time_phrase(wording).span(HOUR) == Span(start, end)


@pytest.mark.parametrize(
    "question",
    [
        "Who scored in the fourth quarter?",
        "What happened at the end of the war?",
        "Who won in the last minute of the match?",
        "Which train leaves at 10:30 am?",
        "How many men are in the second row?",
        "Who ran a mile in 4 minutes?",
        "Why does it spend ten minutes in the oven?",
    ],
)
def test_times_in_the_subject_matter_are_left_alone(question):
    assert time_phrase(question) is None


def test_every_way_of_writing_a_time_gives_the_same_second():
    chance = random.Random(7)
    for _ in range(200):
        hours, minutes, seconds = chance.randrange(10), chance.randrange(60), chance.randrange(60)
        total = 3600 * hours + 60 * minutes + seconds
        for written in (
            f"at {hours}:{minutes:02}:{seconds:02}",
            f"at {hours * 60 + minutes}:{seconds:02}",
            f"at {hours}h{minutes}m{seconds}s",
            f"{hours} hours, {minutes} minutes and {seconds} seconds in",
            f"{total} sec into the recording",
        ):
            phrase = time_phrase(f"Who is there {written}?")
            assert (phrase.span(10 * HOUR), phrase.replaced()) == (Span(total, total), "Who is there?")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When does he mention the refund policy?", When("the refund policy", "every")),
        ("Where do they talk about pricing?", When("pricing", "every")),
        ("When is the cat first seen?", When("the cat", "first")),
        ("When was the last time a red car was visible?", When("a red car", "last")),
        ("How many times does a fox appear?", Count("a fox")),
        ("How often is Kubernetes mentioned?", Count("Kubernetes")),
        ("How many cars drive past?", Count("cars")),
        ("What do we see right after the shot of the harbour?", Beside("the harbour", 1, "What do we see?")),
        ("What precedes the sunset scene in the video?", Beside("the sunset", -1, "What?")),
        ("After the dog barks, who comes in?", Beside("the dog barks", 1, "who comes in?")),
        ("Which appears first, the train or the bridge?", Order(("the train", "the bridge"), "first")),
        ("In what order do these appear: a cat, a hat and a mat?", Order(("a cat", "a hat", "a mat"), "all")),
        ("Is the beach shown before or after the market?", Compare("the beach", "the market", None)),
        ("Does the van appear before the bus?", Compare("the van", "the bus", -1)),
        ("What is the first runner wearing?", None),
    ],
)
def test_questions_about_order_and_number_are_recognised(question, expected):
    assert form(question, has_options=False) == expected


def test_options_can_be_the_events_to_order():
    assert form("Which of the following is shown last?", has_options=True) == Order((), "last")
    assert form("Which of these do we see earliest?", has_options=True) == Order((), "first")


def test_history_is_not_the_players_clock():
    assert not about_playback("What did Hughes build after the war?")
    assert not about_playback("When was the company founded?")
    assert about_playback("When does she mention the war?")
