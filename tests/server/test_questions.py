import base64
import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from http.client import HTTPConnection
from threading import Event

import pytest
from serving import BEARER, client_of, eventually, listening

from vidclue.errors import CancelledError, ModelError
from vidclue.records import Answer, Step

QUESTION = {"question": "How many kilograms does the satellite weigh?"}


def test_steps_stream_before_the_same_answer(client):
    *steps, last = map(json.loads, client.post("/api/ask/stream", json=QUESTION).text.splitlines())
    assert steps[0]["step"]["kind"] == "route"
    assert "640" in last["result"]["answer"]
    assert "640" in last["result"]["citations"][0]["text"]
    assert any(part["visited"] for part in last["result"]["belief"])
    assert client.post("/api/ask", json=QUESTION).json()["answer"] == last["result"]["answer"]


def test_search_by_words_range_and_picture(client, sample_video):
    def hits(**body):
        return client.post("/api/search", json=body).json()["hits"]

    assert "juniper" in hits(query="juniper", folder=str(sample_video.parent))[0]["text"]
    assert hits(query="juniper", video_id=1, end="0:05", sources=["screen"]) == []
    cat = base64.b64encode(client.get("/api/videos/1/thumbnail?time=42").content).decode()
    assert 38 <= hits(image=cat)[0]["start"] <= 46


def test_hits_as_csv_and_markers(client):
    assert "juniper" in client.post("/api/search/csv", json={"query": "juniper"}).text.splitlines()[1]
    timeline = client.post("/api/search/otio", json={"query": "juniper"}).json()
    assert "juniper" in timeline["tracks"]["children"][0]["children"][0]["markers"][0]["comment"]


@pytest.mark.parametrize("route", ["ask", "ask/stream"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"question": " "}, 422, "empty"),
        ({"question": "x" * 2001}, 422, "2000"),
        ({"question": "Why?", "vidoe_id": 1}, 422, "vidoe_id"),
        ({"question": "Why?", "start": "soonish"}, 422, "soonish"),
        ({"question": "Why?", "video_id": 9}, 404, "no video 9"),
        ({"question": "Why?", "folder": "/nowhere"}, 404, "/nowhere"),
    ],
)
def test_a_bad_question_gets_its_status_and_cause(client, route, body, status, cause):
    response = client.post(f"/api/{route}", json=body)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_failure_midway_ends_the_stream_with_its_message(library, monkeypatch):
    def ask(question, on_step, **_):
        on_step(Step("route", "retrieve"))
        raise ModelError("The reader is damaged.")

    monkeypatch.setattr(library, "ask", ask)
    with client_of(library) as client:
        last = client.post("/api/ask/stream", json=QUESTION).text.splitlines()[-1]
    assert json.loads(last) == {"error": "The reader is damaged."}


def test_a_full_queue_answers_429_and_holds_up_nothing_else(library, monkeypatch):
    release = Event()
    monkeypatch.setattr(library, "ask", lambda question, **_: release.wait(60) and Answer(question, "", "direct", 0))
    with client_of(library) as client, ThreadPoolExecutor(10) as clients:
        responses = as_completed([clients.submit(client.post, "/api/ask", json=QUESTION) for _ in range(10)])
        refused = next(responses).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert client.get("/api/videos").status_code == 200
        release.set()
        assert [response.result().status_code for response in responses] == [200] * 9


@pytest.mark.parametrize("route", ["ask", "ask/stream"])
def test_a_question_stops_when_its_client_leaves(library, monkeypatch, route):
    started, stopped = Event(), Event()

    def ask(question, on_step, **_):
        started.set()
        try:
            eventually(lambda: on_step(Step("observe", "")), patience=30)
        except CancelledError:
            stopped.set()
            raise

    monkeypatch.setattr(library, "ask", ask)
    with listening(library) as address:
        client = HTTPConnection(address.removeprefix("http://"))
        client.request("POST", f"/api/{route}", json.dumps(QUESTION), {**BEARER, "Content-Type": "application/json"})
        assert started.wait(30)
        client.close()
        assert stopped.wait(30)
