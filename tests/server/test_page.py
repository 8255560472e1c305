"""The page in a real browser, against a real `vidclue serve` on real models."""

import os
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from browser import CHROMIUM, chromium
from playwright.sync_api import expect
from real_models import require_models
from serving import command_serving
from timed_video import write_timed_video

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=180_000)

MARKUP = "<img src=x onerror=alert(1)>"
OLD_FORMAT = "<img src=x>.avi" if os.name == "posix" else "old.avi"
QUESTION = "How many kilograms does the satellite weigh?"
HOLD = """document.body.append(
    Object.assign(document.createElement("input"), { id: "dragged", type: "file", multiple: true })
)"""
DROP = """() => {
    const dataTransfer = new DataTransfer();
    for (const file of document.getElementById("dragged").files) dataTransfer.items.add(file);
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def link(browser, tmp_path_factory, sample_video):
    """The start-up link of a server that began empty, and had two videos dropped on its page."""
    require_models()
    folder = tmp_path_factory.mktemp("page")
    old = write_timed_video(folder / "old.avi", video="mpeg4", audio=None, seconds=24)
    files = {"tour.mp4": sample_video, OLD_FORMAT: old}
    # An indexer that lowers its priority beside Chromium has stalled a whole virtual machine, so here it keeps it.
    (folder / "sitecustomize.py").write_text("import psutil\npsutil.Process.nice = lambda self, value: None\n")
    environment = os.environ | {
        "VIDCLUE_LIBRARY": str(folder / "library"),
        "VIDCLUE_TOKEN": "",
        "PYTHONPATH": str(folder),
    }
    with command_serving(env=environment) as link:
        with watched(browser, link) as page:
            expect(page.get_by_text("Drop a video here")).to_be_visible()
            page.evaluate(HOLD)
            page.set_input_files(
                "#dragged",
                [{"name": name, "mimeType": "", "buffer": path.read_bytes()} for name, path in files.items()],
            )
            page.evaluate(DROP)
            expect(page.locator("#jobs progress").first).to_be_visible()
            expect(page.locator("#videos li")).to_have_count(2)
            expect(page.locator(".task:not(.failed)")).to_have_count(0)
            assert page.locator(".task").all_inner_texts() == []
        yield link


@contextmanager
def watched(browser, link):
    """A page that may raise no error, break no policy and ask nothing of another origin."""
    requests, faults = [], []
    with browser.new_context() as context:
        context.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page = context.new_page()
        page.goto(link)
        yield page
    assert faults == []
    assert {urlsplit(url).netloc for url in requests if not url.startswith("data:")} == {urlsplit(link).netloc}


@pytest.fixture
def page(browser, link):
    with watched(browser, link) as page:
        expect(page.locator("#videos li")).to_have_count(2)
        yield page


def player(page, name):
    return page.locator("#player").evaluate("(player, name) => player[name]", name)


def test_ask_then_click_a_citation_and_the_player_is_at_that_time(page):
    assert "token" not in page.url
    page.keyboard.press("/")
    page.keyboard.type(QUESTION)
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("640")
    citation = page.locator(".moments .row").first
    expect(citation).to_contain_text("640")
    assert page.locator("#belief-line").get_attribute("d")
    expect(page.locator("#marks .visit").first).to_be_visible()

    page.locator("#transcript .row").first.click()
    expect(page.locator("#position")).to_contain_text("0:0")
    page.locator("#player").evaluate("(player) => player.onseeked = () => player.pause()")
    citation.click()
    start = citation.locator(".time").inner_text().partition("–")[0]
    expect(page.locator("#player")).to_have_js_property("paused", True)
    assert 15 <= int(start[2:]) <= 17
    assert player(page, "currentTime") == pytest.approx(int(start[2:]) + 0.5, abs=1)
    assert player(page, "videoWidth") == 960

    page.locator("#timeline").press("ArrowRight")
    expect(page.locator("#transcript [aria-current]")).to_contain_text("leads the team")


def test_a_format_that_the_browser_lacks_plays_as_clips(page):
    page.locator("#videos .row", has_text=OLD_FORMAT).click()
    expect(page.locator("#player")).to_have_js_property("videoWidth", 128)
    assert player(page, "src").startswith("blob:")
    page.locator("#player").evaluate("(player) => player.currentTime = 19.9")
    expect(page.locator("#position")).to_contain_text(re.compile(r"0:2[1-4] /"))


def test_search_and_download_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_label("Question or search").fill("juniper")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".moments mark").first).to_have_text("juniper")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert "juniper" in download.value.path().read_text("utf-8-sig")


def test_markup_stays_text(page):
    said = {"utterances": [{"start": 0, "end": 1, "text": MARKUP, "speaker": MARKUP}]}
    page.route("**/transcript", lambda route: route.fulfill(json=said))
    page.reload()
    expect(page.locator("#transcript .row")).to_contain_text(f"{MARKUP}: {MARKUP}")
    expect(page.locator("#videos")).to_contain_text(OLD_FORMAT)
    assert page.locator("img[src=x]").count() == 0


def test_errors_say_what_to_do(page):
    page.set_input_files("#picker", {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"words"})
    expect(page.locator(".task.failed")).to_contain_text("notes.txt: not a video")
    page.get_by_label("Question or search").fill(QUESTION)
    page.get_by_label("From").fill("soonish")
    page.keyboard.press("Enter")
    expect(page.locator("#results [role=alert]")).to_contain_text("soonish")


def test_without_the_link_it_asks_for_the_token(browser, link):
    address, _, token = link.partition("#token=")
    with watched(browser, address) as page:
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("did not accept")).to_be_visible()
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("#videos li")).to_have_count(2)
        expect(page.locator("#notice")).to_be_hidden()
