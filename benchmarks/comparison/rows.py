"""Everything that is timed, and each target. Indexing comes first, since questions use what it leaves."""

from dataclasses import dataclass
from functools import partial

from comparison import ours, served, theirs
from comparison.figures import Measure

PEER = "peer"


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    sides: dict[str, Measure]
    peer: str = ""
    ratio: float | None = None
    """The target, as times the peer's speed."""
    seconds: float | None = None
    """The target, for a row without a peer."""
    peer_from: str = ""
    """The row whose peer's figure stands in, where no peer can do the work."""


def _against(peer: str, title: str, ratio: float | None, other: Measure, **sides: Measure) -> Row:
    return Row(title, {PEER: other, **sides}, peer, ratio)


def _talk(suite: str) -> Row:
    usual = partial(theirs.usual_index, suite)
    return _against("The usual script", f"Index {suite}", 2, usual, cli=partial(ours.index, suite))


def _questions(suite: str) -> Row:
    usual = partial(theirs.usual_ask, suite)
    return _against("The usual script", f"A warm question on {suite}", 2, usual, cli=partial(ours.warm, "ask", suite))


def _indexing(name: str, title: str, cli: Measure | None = None) -> Row:
    sides = {"python": partial(ours.python_index, name), "http": partial(served.index, name)}
    return Row(title, {"cli": cli or partial(ours.index, name), **sides})


def _warm(verb: str, suite: str) -> dict[str, Measure]:
    return {"python": partial(ours.python_warm, verb, suite), "http": partial(served.warm, verb, suite)}


ROWS = {
    "speech": _against("faster-whisper", "Speech, on readings", 2.5, theirs.speech, cli=ours.speech),
    "lecture": _talk("lecture"),
    "hops": _talk("hops"),
    "reel": _against(
        "watch-skill", "Index reel", 3, partial(theirs.watch_skill, "reel"), cli=partial(ours.index, "reel")
    ),
    "camera": _against(
        "watch-skill",
        "Index camera",
        3,
        partial(theirs.watch_skill_events, "camera"),
        cli=partial(ours.index_and_find, "camera"),
    ),
    "busy": _against(
        "Decoding every frame",
        "Index busy 1080p30",
        2,
        partial(theirs.every_frame, "busy"),
        cli=partial(ours.index_and_find, "busy"),
    ),
    "siglip": _against(
        "transformers", "One frame through SigLIP 2", None, theirs.siglip, python=partial(ours.one_frame, "siglip")
    ),
    "vlm": _against(
        "llama-cpp-python's handler",
        "One frame through the VLM",
        25,
        theirs.image_handler,
        python=partial(ours.one_frame, "vlm"),
    ),
    "clip": _indexing("clip", "Index a 10-second clip"),
    "clips": _indexing("clips", "Index 200 clips of 5 s"),
    "folder": Row("Index a folder of lecture, hops and reel", {"cli": partial(ours.index, "folder")}),
    "4k": _indexing("4k", "Index 2 min of 4K", partial(ours.index_and_find, "4k")),
    "night": _indexing("night", "Index 30 min of a night camera", partial(ours.index_and_list_activity, "night")),
    "help": Row("`--help`", {"cli": ours.show_help}, seconds=0.3),
    "list": Row(
        "List 1,000 files", {"cli": ours.listing, "python": ours.python_listing, "http": served.listing}, seconds=0.3
    ),
    "unchanged": Row(
        "Index an unchanged folder of 1,000 files",
        {"cli": ours.index_unchanged, "python": ours.python_index_unchanged, "http": served.index_unchanged},
        seconds=1,
    ),
    "cold-search": Row("A cold search of lecture", {"cli": partial(ours.cold, "search", "lecture")}, seconds=1.5),
    "warm-search": Row(
        "A warm search of lecture",
        {"cli": partial(ours.warm, "search", "lecture"), **_warm("search", "lecture")},
        seconds=0.1,
    ),
    "ask-lecture": _questions("lecture"),
    "ask-hops": _questions("hops"),
    "ask-reel": Row(
        "A warm question on reel",
        {"cli": partial(ours.warm, "ask", "reel")},
        "The usual script, on lecture",
        ratio=2,
        peer_from="ask-lecture",
    ),
    "cold-ask": Row("A cold question on lecture", {"cli": partial(ours.cold, "ask", "lecture")}, seconds=5),
    "cold-look": Row("A cold question on reel", {"cli": partial(ours.cold, "ask", "reel")}, seconds=5),
    "warm-ask": Row("A warm question on lecture, from a program", _warm("ask", "lecture")),
}
