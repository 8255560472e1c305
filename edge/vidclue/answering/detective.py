"""Takes a question from its wording to its answer, and keeps what is worth keeping between questions."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Collection, Sequence
from string import ascii_uppercase

from vidclue.answering import followup, router
from vidclue.answering.budget import Budget, Rates
from vidclue.answering.chapters import outline
from vidclue.answering.costs import exercise
from vidclue.answering.inquiry import Inquiry, Trace
from vidclue.answering.looking import caption
from vidclue.answering.report import conclude
from vidclue.answering.routes import investigate
from vidclue.answering.search import search
from vidclue.answering.shortlist import shortlist
from vidclue.answering.timeline import Records, Timeline
from vidclue.engines import Engines
from vidclue.errors import InputError
from vidclue.indexing.words import words
from vidclue.profile import Profile
from vidclue.records import SOURCES, Answer, Chapter, Citation, Image, Route, Scope, Source, Step, Video, Window
from vidclue.store.contents import Store


class Detective:
    """`search` may be called from any thread at any time. The other methods take one caller at a time."""

    def __init__(self, store: Store, engines: Engines, profile: Profile) -> None:
        self._store, self._engines, self._settings = store, engines, profile.method
        self._rates = Rates(profile.method.costs)
        self._laid_out: tuple[object, Timeline] | None = None

    def ask(
        self,
        question: str,
        scope: Scope,
        *,
        options: Sequence[str] = (),
        budget: float | None = None,
        route: Route | None = None,
        history: Sequence[Answer] = (),
        on_step: Callable[[Step], None] | None = None,
    ) -> Answer:
        _check(question, options, budget, route)
        allowance = Budget(self._settings.budget if budget is None else budget, self._rates)
        question = followup.resolve(" ".join(unicodedata.normalize("NFC", question).split()), history)
        with allowance.timing("route" if "route" in self._rates.warm else "load"):
            intent = router.route(question, self._engines.llm if self._settings.router == "llm" else None)
            self._rates.warm.add("route")
        trace = Trace(route or intent.route, fixed=route is not None, on_step=on_step)
        trace.report(Step("route", f"{trace.route}, expecting the answer to be {'seen' if intent.seen else 'told'}"))
        with allowance.timing("retrieve"):
            near = shortlist(question, intent, scope, self._store, self._engines)
            inquiry = self._inquiry(question, tuple(dict.fromkeys(options)), intent, near, allowance, trace)
            verdict = investigate(inquiry) if inquiry.timeline.segments else None
        return conclude(inquiry, verdict)

    def search(
        self,
        query: str,
        scope: Scope,
        *,
        image: Image | None = None,
        sources: Collection[Source] = SOURCES,
        limit: int = 10,
    ) -> list[Citation]:
        return search(query, scope, image, sources, limit, self._store, self._engines)

    def summarize(self, video: Video) -> list[Chapter]:
        return [part.chapter for part in outline(self._unhurried(video))]

    def caption_all(self, video: Video, progress: Callable[[float], None]) -> None:
        """Caption the longest-standing frame of every segment. `progress` gets the time reached."""
        inquiry = self._unhurried(video)
        frames = inquiry.timeline.frames
        for node, segment in enumerate(inquiry.timeline.segments.items):
            if inside := frames.of(node):
                caption(inquiry, max(inside, key=lambda frame: frames[frame].seconds))
                inquiry.trace.stills.clear()
            progress(segment.end)

    def warm(self) -> None:
        router.classifier()
        exercise(self._engines, Budget(math.inf, self._rates))

    def _unhurried(self, video: Video) -> Inquiry:
        scope = (Window(0, video.duration, video),)
        return self._inquiry("", (), router.Intent("overview", 0), scope, Budget(math.inf, self._rates), Trace("graph"))

    def _inquiry(
        self, question: str, options: tuple[str, ...], intent: router.Intent, scope: Scope, budget: Budget, trace: Trace
    ) -> Inquiry:
        timeline = self._timeline(list({window.video.id: window.video for window in scope}.values()))
        return Inquiry(
            question, options, intent, (), scope, timeline, budget, trace, self._engines, self._store, self._settings
        )

    def _timeline(self, videos: Sequence[Video]) -> Timeline:
        """The last one is kept, since questions come in runs about the same videos."""
        store = self._store
        state = [(video, store.revision(video.id)) for video in videos]
        if self._laid_out is None or self._laid_out[0] != state:
            records = [Records(video, store.findings(video.id), store.structure(video.id)) for video in videos]
            self._laid_out = (state, Timeline(records, self._settings))
        return self._laid_out[1]


def _check(question: str, options: Sequence[str], budget: float | None, route: str | None) -> None:
    if not words(question):
        raise InputError("The question has no words in it. Say what to look for.")
    if len(options) == 1 or len(options) > len(ascii_uppercase):
        raise InputError(f"A choice needs from 2 to {len(ascii_uppercase)} options, and this has {len(options)}.")
    if not all(option.strip() for option in options):
        raise InputError("An option is empty. Give each some text.")
    if budget is not None and not 0 < budget < math.inf:
        raise InputError(f"The budget is {budget}. Give a number of seconds above 0.")
    if route not in (None, "direct", "retrieve", "graph"):
        raise InputError(f"There is no route {route!r}. Choose direct, retrieve or graph.")
