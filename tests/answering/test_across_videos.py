"""Real text models, on small videos whose words come from subtitles."""

import pytest
from real_models import require_models
from tone_video import write_tone_video

from vidclue import Library
from vidclue.answering import shortlist
from vidclue.profile import load_profile

SAID = {
    "hiring": "<v Ann>Tobias Lindqvist works as a welder for Norrvik Marine.",
    "tour": "Norrvik Marine has its headquarters in Kalmar.",
    "budget": "<v Priya>Thanks, Ann. The travel budget is frozen until March.",
    "history": "In 1791 Captain Vancoover claimed the island for Britain.",
    **{
        f"other{number}": f"The firm that the welder {name} works for has its office by the river."
        for number, name in enumerate(["Ada", "Ben", "Cleo", "Dev", "Edith", "Farid"])
    },
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    require_models(*load_profile().models.model_dump().values())
    folder = tmp_path_factory.mktemp("meetings")
    for shade, (name, line) in enumerate(SAID.items()):
        write_tone_video(folder / "videos" / f"{name}.mp4", sound=False, shade=shade)
        (folder / "videos" / f"{name}.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:05.000\n{line}\n")
    with Library(folder / "library") as library:
        library.index(folder / "videos")
        yield library


@pytest.mark.parametrize("large", [False, True])
def test_an_entity_in_two_videos_lets_a_question_hop_between_them(library, monkeypatch, large):
    if large:
        monkeypatch.setattr(shortlist, "SMALL_SECONDS", 0)

    answer = library.ask("In which town is the firm that Tobias Lindqvist works for?", budget=60)

    assert answer.text == "Kalmar"
    assert [citation.video.path.stem for citation in answer.citations] == ["tour", "hiring"]


@pytest.mark.parametrize(
    "question",
    [
        "Who is the chief executive of the firm that Tobias Lindqvist works for?",
        "What is the annual revenue of the firm that Tobias Lindqvist works for?",
        "How many ships does the firm that Tobias Lindqvist works for own?",
    ],
)
def test_a_hop_that_leads_to_no_answer_is_not_answered_with_what_it_passed(library, question):
    assert library.ask(question, budget=60).text is None


def test_a_misheard_name_is_still_that_person(library):
    assert library.ask("For which country did Vancouver claim the island?", budget=60).text == "Britain"


def test_words_go_to_a_person_only_by_their_label(library):
    assert "frozen" in library.ask("What did Priya say about the travel budget?").text
    assert library.ask("Who said that the travel budget is frozen?").text == "Priya"

    answer = library.ask("What did Ann say about the travel budget?")
    assert answer.text is None
    assert "frozen" in answer.closest[0].text
