"""The HTTP application: the API, the page, and how errors become responses."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from vidclue.errors import InputError, MediaError, ModelError, NotFoundError, VidclueError
from vidclue.library import Library
from vidclue.server.folders import ForbiddenError
from vidclue.server.guard import Guard
from vidclue.server.lanes import BusyError
from vidclue.server.routes import jobs, questions, videos
from vidclue.server.schemas import Problem, encodable
from vidclue.server.services import Services, Settings
from vidclue.server.uploads import TooLargeError

PAGE = Path(__file__).with_name("page")
LARGEST_JSON = 16 * 10**6  # Room for a photograph to search by.
STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    TooLargeError: 413,
    InputError: 422,
    MediaError: 422,
    BusyError: 429,
    ModelError: 503,
    VidclueError: 409,
}


def create_app(library: Library, settings: Settings) -> ASGIApp:
    services = Services(library, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        services.start()
        try:
            yield
        finally:
            services.close()

    app = FastAPI(
        title="vidclue",
        version=version("vidclue"),
        lifespan=lifespan,
        max_body_size=LARGEST_JSON,
        # The documentation pages load scripts from a CDN, and telemetry would follow the environment's OTEL_ settings.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.services = services
    app.include_router(_api())
    _add_public_routes(app)
    _add_error_handlers(app)
    return Guard(app, services.credentials, settings.host_names)


def _api() -> APIRouter:
    # The guard checks the token. This only puts it in the schema.
    bearer = Depends(HTTPBearer(auto_error=False))
    refusal = {
        "description": "What is wrong, and what to do.",
        "content": {"application/json": {"schema": Problem.model_json_schema()}},
    }
    api = APIRouter(prefix="/api", dependencies=[bearer], responses={"4XX": refusal, 503: refusal})
    for routes in (videos, jobs, questions):
        api.include_router(routes.router)
    return api


def _add_public_routes(app: FastAPI) -> None:
    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    # Windows' registry may call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=PAGE))


def _add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(VidclueError)
    async def refuse(_: Request, error: VidclueError) -> Response:
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        return JSONResponse({"detail": encodable(error)}, status, {"Retry-After": "1"} if status == 429 else None)

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return await refuse(request, InputError("; ".join(faults)))

    @app.exception_handler(ClientDisconnect)
    async def ignore_departure(_: Request, __: ClientDisconnect) -> Response:
        return Response(status_code=400)
