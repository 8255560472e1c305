from itertools import pairwise

import numpy as np
import pytest

from vidclue.engines.roles import Name
from vidclue.indexing.entities import caption_mentions, knowledge_graph
from vidclue.indexing.passages import Draft, headings, screen_passages, speech_passages
from vidclue.indexing.segments import segments
from vidclue.indexing.spelling import spell_from_screen
from vidclue.profile.method import MethodSettings
from vidclue.records import Frame, ScreenText, Utterance


def test_passages_break_at_a_new_slide_or_speaker_and_carry_the_title():
    titles = headings([ScreenText(0, 6, "Rivers\nThey flow."), ScreenText(6, 20, "Lakes")])
    said = [
        Utterance(0, 2, "One."),
        Utterance(3, 5, "Two."),
        Utterance(6, 8, "Three."),
        Utterance(8, 10, "Four.", speaker="Ann"),
    ]
    assert [(p.start, p.end, p.heading, p.text) for p in speech_passages(said, titles)] == [
        (0, 5, "Rivers", "One. Two."),
        (6, 8, "Lakes", "Three."),
        (8, 10, "Lakes", "Ann: Four."),
    ]


def test_a_slide_that_spans_two_parts_is_one_passage():
    shown = [ScreenText(0, 240, "Rivers\nThey flow."), ScreenText(240, 300, "Rivers\nThey flow.")]
    assert [(p.start, p.end, p.text) for p in screen_passages(shown, headings(shown))] == [
        (0, 300, "Rivers"),
        (0, 300, "They flow."),
    ]


@pytest.mark.parametrize(
    ("slide", "heard", "spelled"),
    [
        ("Miriam Okafor", "It was founded by Mirium Okafore in spring.", "It was founded by Miriam Okafor in spring."),
        ("Kubernetes", "We moved to Coobernetties.", "We moved to Kubernetes."),
        ("Austria", "The Austrian army left.", "The Austrian army left."),
        ("Austria", "They sailed to Australia.", "They sailed to Australia."),
        ("Slovenia", "They moved to Slovakia.", "They moved to Slovakia."),
        ("Henry VII", "Then Henry VIII ruled.", "Then Henry VIII ruled."),
        ("Miriam Okafor", "Daniel Foster agreed.", "Daniel Foster agreed."),
    ],
)
def test_slides_spell_what_speech_only_sounds_out(slide, heard, spelled):
    (said,) = spell_from_screen([Draft(1, 5, "speech", heard)], [Draft(0, 9, "screen", slide)])
    assert said.text == spelled


@pytest.mark.parametrize("seed", range(20))
def test_segments_tile_the_recording_within_their_limits(seed):
    random = np.random.default_rng(seed)
    edges = np.cumsum([0, *random.exponential(12, 40)]).tolist()
    looks = np.eye(3, dtype=np.float32)
    frames = [Frame(start, end, start, looks[random.integers(3)]) for start, end in pairwise(edges)]
    speech = [Utterance(start, start + 3, "x") for start in np.sort(random.uniform(0, edges[-1], 50))]
    settings = MethodSettings()

    found = segments(edges[-1], frames, [], speech, settings)

    assert [segment.start for segment in found] == [0, *(segment.end for segment in found[:-1])]
    assert found[-1].end == edges[-1]
    assert all(settings.shortest_segment <= s.seconds <= 5 / 3 * settings.longest_segment for s in found)


def test_a_three_second_event_is_a_scene_of_its_own():
    still, event = np.eye(2, dtype=np.float32)
    frames = [Frame(0, 20, 0, still), Frame(20, 23, 20, event), Frame(23, 40, 23, still)]
    assert [(s.start, s.scene) for s in segments(40, frames, [], [], MethodSettings())] == [(0, 0), (20, 1), (23, 2)]


class PeopleTagger:
    def tag(self, texts):
        return [[Name(0, len(text), "person")] if " " in text else [] for text in texts]


DRAFTS = [
    Draft(0, 5, "speech", "In 1987 Catherine Brandt founded Northwind."),
    Draft(60, 65, "screen", "Katharine Brandt"),
]


def test_spellings_of_a_name_are_one_typed_entity_with_its_relations():
    mentions, relations = knowledge_graph(DRAFTS, PeopleTagger())

    assert [(m.start, m.name, m.kind) for m in mentions] == [
        (0, "Katharine Brandt", "person"),
        (0, "Northwind", "thing"),
        (0, "1987", "date"),
        (60, "Katharine Brandt", "person"),
    ]
    assert [(r.subject, r.predicate, r.object) for r in relations] == [(mentions[3].key, "founded", mentions[1].key)]


def test_an_llms_relations_are_kept_only_between_things_in_the_text():
    class Extractor:
        def generate(self, prompt, max_tokens):
            yield "Catherine Brandt | founded | Northwind | causal\nNorthwind | owns | Contoso | functional\nnonsense"

    _, relations = knowledge_graph(DRAFTS[:1], PeopleTagger(), Extractor())

    assert [(relation.predicate, relation.kind) for relation in relations] == [("founded", "causal")]


def test_a_caption_names_things():
    caption = Draft(3, 4, "visual", "A red van parked beside two women carrying a ladder.")
    assert [mention.name for mention in caption_mentions(caption)] == ["red van", "women", "ladder"]
