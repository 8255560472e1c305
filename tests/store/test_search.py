from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidclue.records import SOURCES, Findings, Frame, Mention, Passage, Structure, Video, Window
from vidclue.store import passages
from vidclue.store.contents import Store
from vidclue.store.database import Database
from vidclue.store.runs import Runs
from vidclue.store.shelf import Copy, Shelf, Sighting
from vidclue.store.writer import Edition, Writer

TEXTS = [
    "Cases of COVID-19 were rising.",
    'He said "NEAR(a b)" is a query AND nothing else.',
    "今天的讲座是关于机器学习的",
    "Die Straße am Café",
    "ｆｕｌｌ width, ﬁne ligature",
    "rising covid numbers in ward 19",
    "서울에서 회의가 있습니다",
    "हिन्दी भाषा की किताब",
]


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def add(database, name, texts=(), frames=()):
    """A video with a passage, a frame and a mention in each ten seconds."""
    video = Video(0, Path(name), 10.0 * max(len(texts), len(frames)), True, True)
    (video_id,) = Shelf(database).add([Sighting(Copy(video.path, "", "", Path()), name, video, "", None)])
    vectors = unit(np.random.default_rng(video_id).normal(size=(len(texts), 48)))
    found = Findings(frames=tuple(Frame(10 * i, 10 * i + 10, 10 * i, vector) for i, vector in enumerate(frames)))
    structure = Structure(
        tuple(Passage(10 * i, 10 * i + 9, SOURCES[i % 2], text, vectors[i]) for i, text in enumerate(texts)),
        mentions=tuple(Mention(10 * i, 10 * i + 9, f"k{i}", "K", "thing", "speech") for i in range(len(texts))),
    )
    run = Runs(database).begin(video_id, "picture", "{}", "")
    Writer(database).publish(Edition(video_id, ((run, found),), structure, "{}", "image", "text", True))
    return Window(0, video.duration, Shelf(database).entry(video_id).video)


@pytest.fixture
def database(library_folder):
    with closing(Database(library_folder)) as database:
        yield database


@pytest.mark.parametrize(
    ("term", "rows"),
    [
        ("covid-19", [0]),
        ("covid", [0, 5]),
        ("rise", [0, 5]),
        ("were rising", [0]),
        ('"', []),
        ("NEAR(", [1]),
        ("AND", [1]),
        ("text:covid", []),
        ("cov*", []),
        ("学习", [2]),
        ("学机", []),
        ("STRASSE", [3]),
        ("cafe", [3]),
        ("full width fine", [4]),
        ("서울", [6]),
        ("किताब", [7]),
    ],
)
def test_terms_are_text(database, term, rows):
    scope = (add(database, "a", TEXTS),)

    assert sorted(match.text for match in Store(database).match_passages([term], scope, SOURCES, 10)) == sorted(
        TEXTS[row] for row in rows
    )


def test_no_term_is_syntax(database):
    scope, store = (add(database, "a", TEXTS),), Store(database)

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.text(st.sampled_from('"*^():-+{}\0\ud800 ') | st.characters(), max_size=8), max_size=3))
    def check(terms):
        assert TEXTS[3] in [match.text for match in store.match_passages([*terms, "café"], scope, SOURCES, 10)]

    check()


def test_every_search_keeps_to_its_windows_and_sources(database):
    frames = unit(np.ones((6, 8)))
    first, _, last = (add(database, name, ["word"] * 6, frames) for name in "abc")
    scope = (Window(12, 25, first.video), Window(41, 45, first.video), Window(0, 5, last.video))
    store, inside = Store(database), {(1, 10), (1, 20), (1, 40), (3, 0)}

    def places(matches):
        return {(match.video_id, match.start) for match in matches}

    assert places(store.match_passages(["word"], scope, SOURCES, 99)) == inside
    assert places(store.nearest_passages(unit(np.ones(48)), scope, SOURCES, 99)) == inside
    assert places(store.nearest_frames(frames[0], scope, 99)) == inside
    assert {(video_id, m.start) for video_id, m in store.mentions([f"k{i}" for i in range(6)], scope)} == inside
    assert places(store.match_passages(["word"], scope, ["screen"], 99)) == {(1, 10)}
    assert places(store.nearest_passages(unit(np.ones(48)), scope, ["screen"], 99)) == {(1, 10)}


def test_common_words_give_way_to_rare_ones_but_are_still_found(database, monkeypatch):
    monkeypatch.setattr(passages, "COMMON", 5)
    scope, store = (add(database, "a", ["the usual"] * 8 + ["the comet"]),), Store(database)

    assert [match.text for match in store.match_passages(["usual", "comet"], scope, SOURCES, 1)] == ["the comet"]
    assert len(store.match_passages(["usual", "comet"], scope, SOURCES, 4)) == 4
    assert len(store.match_passages(["usual"], scope, SOURCES, 4)) == 4


@pytest.mark.parametrize("spread", [1.0, 0.01], ids=["varied", "one fixed view"])
def test_the_nearest_frames_are_those_of_an_exact_scan(database, spread):
    random = np.random.default_rng(0)
    frames = unit(random.normal(size=256) + spread * random.normal(size=(3, 200, 256)))
    scope, store = tuple(add(database, str(number), frames=rows) for number, rows in enumerate(frames)), Store(database)

    for query in unit(random.normal(size=(20, 256))):
        exact = frames @ query
        found = store.nearest_frames(query, scope, 5)
        truths = [exact[match.video_id - 1, int(match.start) // 10] for match in found]
        assert [match.score for match in found] == pytest.approx(truths, abs=0.003 * spread)
        assert truths == pytest.approx(np.sort(exact.ravel())[:-6:-1], abs=0.003 * spread)


def test_captions_are_searched_at_once_and_kept_once(database):
    window, store = add(database, "a", TEXTS), Store(database)
    vectors, revision = unit(np.eye(2, 48)), store.revision(1)

    for text, vector in [("a red van", vectors[0]), ("a cat", vectors[1]), ("a cat", vectors[1])]:
        store.add_captions(1, [Passage(0, 9, "visual", text, vector)])
        assert store.nearest_passages(vector, (window,), SOURCES, 1)[0].text == text

    assert [caption.text for caption in store.captions(1)] == ["a red van", "a cat"]
    assert store.match_passages(["vans"], (window,), ["visual"], 5)[0].text == "a red van"
    assert store.revision(1) == revision
