import base64
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path

from vidclue.records import Answer, Belief, Citation, Step, Video, Window
from vidclue.writers.report import answer_html

MARKUP = '"><img src=x onerror=alert(1)>'
VIDEO = Video(1, Path("/home/ada") / f"{MARKUP}.mp4", 200, True, True, recorded_at=datetime(2026, 3, 14, 2))
QUOTE = Citation(61, 74, VIDEO, "speech", f"The tide turns at noon. {MARKUP}", 0.9)


class Page(HTMLParser):
    def __init__(self, answer, jpeg=b"JPEG"):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(answer_html(answer, lambda video, time: jpeg).decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def test_the_report_holds_the_answer_frames_quotes_and_belief_and_markup_stays_text():
    belief = (Belief(0, 50, VIDEO, 0.1, False), Belief(50, 200, VIDEO, 1.0, True))
    steps = (Step("observe", MARKUP, Window(50, 200, VIDEO), 0.8),)
    page = Page(Answer(f"When? {MARKUP}", f"At noon {MARKUP}", "retrieve", 1.2, (QUOTE,), (), (MARKUP,), steps, belief))
    assert f"At noon {MARKUP}" in page.text
    assert QUOTE.text in page.text
    assert "1:01–1:14" in page.text
    assert "2026-03-14 02:01:01" in page.text
    assert [image["src"] for image in page.all("img")] == [
        f"data:image/jpeg;base64,{base64.b64encode(b'JPEG').decode()}"
    ]
    assert [(bar["x"], bar["class"]) for bar in page.all("rect")] == [("0.000%", "unvisited"), ("25.000%", "visited")]
    assert not page.all("script") + page.all("link")
    assert "/home/ada" not in page.text


def test_without_an_answer_it_shows_the_closest_quotes():
    page = Page(Answer("Who?", None, "graph", 2, closest=(QUOTE,)), jpeg=None)
    assert "The video does not say." in page.text
    assert "Closest moments" in page.text
    assert QUOTE.text in page.text
    assert not page.all("img")
