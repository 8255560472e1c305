"""Searching and asking."""

import asyncio
from collections.abc import AsyncIterator, Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from vidclue.errors import VidclueError
from vidclue.library import jsonform
from vidclue.records import Step
from vidclue.server import schemas
from vidclue.server.departure import while_connected
from vidclue.server.services import Served, Services
from vidclue.writers.markers import hits_otio
from vidclue.writers.table import hits_csv

router = APIRouter(tags=["questions"])


class JsonLines(StreamingResponse):
    media_type = "application/jsonl"


@router.post("/search")
async def search(asked: schemas.Search, served: Served) -> schemas.Hits:
    return schemas.Hits(**jsonform.hits(await served.searches.run(lambda: served.collection.search(asked))))


@router.post("/search/csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def search_as_csv(asked: schemas.Search, served: Served) -> Response:
    hits = await served.searches.run(lambda: served.collection.search(asked))
    return Response(hits_csv(hits.citations), media_type="text/csv")


@router.post("/search/otio")
async def search_as_markers(asked: schemas.Search, served: Served) -> Response:
    """The hits as markers on an OpenTimelineIO timeline."""
    hits = await served.searches.run(lambda: served.collection.search(asked))
    return Response(hits_otio(hits.citations, asked.query), media_type="application/json")


@router.post("/ask")
async def ask(asked: schemas.Question, request: Request, served: Served) -> schemas.ExplainedAnswer:
    return await _answer(asked, request, served, lambda step: None)


@router.post("/ask/stream", response_class=JsonLines, responses={200: {"model": schemas.Event}})
async def ask_with_steps(asked: schemas.Question, request: Request, served: Served) -> Response:
    """One JSON object on each line, as the work goes on. Closing the connection stops it."""
    events = _events(asked, request, served)
    # A full queue or a bad question is known before the first step, in time to set the status.
    first = await anext(events)

    async def lines() -> AsyncIterator[str]:
        yield _line(first)
        try:
            async for event in events:
                yield _line(event)
        except VidclueError as error:
            yield _line(schemas.Event(error=str(error)))

    return JsonLines(lines(), headers={"X-Accel-Buffering": "no"})


async def _events(asked: schemas.Question, request: Request, served: Services) -> AsyncIterator[schemas.Event]:
    loop = asyncio.get_running_loop()
    steps: asyncio.Queue[Step | None] = asyncio.Queue()
    answering = asyncio.create_task(
        _answer(asked, request, served, lambda step: loop.call_soon_threadsafe(steps.put_nowait, step))
    )
    answering.add_done_callback(lambda _: steps.put_nowait(None))
    try:
        while step := await steps.get():
            yield schemas.Event(step=schemas.Step(**jsonform.step(step)))
        yield schemas.Event(result=await answering)
    finally:
        answering.cancel()


async def _answer(
    asked: schemas.Question, request: Request, served: Services, tell: Callable[[Step], object]
) -> schemas.ExplainedAnswer:
    async with while_connected(request) as check:

        def on_step(step: Step) -> None:
            check()
            tell(step)

        answer = await served.questions.run(lambda: served.collection.ask(asked, on_step))
    return schemas.ExplainedAnswer(**jsonform.answer(answer, explain=True))


def _line(event: schemas.Event) -> str:
    return event.model_dump_json(include=event.model_fields_set) + "\n"
