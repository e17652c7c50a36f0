"""The routes, and the application that serves them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from git_mem.errors import InputError, MemError
from git_mem.web import branches, figures, memories, pending, responses, stream, threads
from git_mem.web.guard import ASSETS, Guard
from git_mem.web.parameters import FILTERS, PAGING, SCOPE, Parameters
from git_mem.web.viewer_session import ViewerSession

_STATIC = Path(__file__).with_name("static")
# Not left to `mimetypes`: on Windows it asks the registry, which may call a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_LISTING = (*SCOPE, *FILTERS, *PAGING)
_MIXED_LISTING = (*_LISTING, "summaries")
_UNTYPED_LISTING = tuple(name for name in _LISTING if name != "type")


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Callable[[ViewerSession, Parameters], responses.Json]
    accepts: tuple[str, ...] = ()

    def route(self, session: ViewerSession) -> Route:
        async def respond(request: Request) -> Response:
            given = _parameters(request, self.accepts)
            return await threads.run(lambda: responses.data(self.handler(session, given)))

        return Route(self.path, respond, methods=[self.method])


ENDPOINTS = (
    Endpoint("GET", "/api/health", figures.health),
    Endpoint("GET", "/api/stats", figures.stats, (*SCOPE, *FILTERS)),
    Endpoint("GET", "/api/projects", figures.every_project, PAGING),
    Endpoint("GET", "/api/observations", memories.observations, _MIXED_LISTING),
    Endpoint("GET", "/api/observations/{id}", memories.observation),
    Endpoint("POST", "/api/observations/{id}/archive", memories.archive),
    Endpoint("POST", "/api/observations/{id}/restore", memories.restore),
    Endpoint("GET", "/api/summaries", memories.summaries, _UNTYPED_LISTING),
    Endpoint("GET", "/api/summaries/{id}", memories.summary),
    Endpoint("GET", "/api/search", memories.search, ("query", "mode", "order", *_MIXED_LISTING)),
    Endpoint(
        "GET", "/api/timeline", memories.timeline, ("anchor", "query", "before", "after", *SCOPE)
    ),
    Endpoint("GET", "/api/context/inject", memories.context, ("project",)),
    Endpoint("GET", "/api/lines", branches.listed, ("memory", *SCOPE, *PAGING)),
    Endpoint("POST", "/api/lines/{id}/adopt", branches.adopt),
    Endpoint("POST", "/api/lines/{id}/undo", branches.undo),
    Endpoint("GET", "/api/pending-queue", pending.listed, ("project", "all_projects", *PAGING)),
    Endpoint("POST", "/api/pending-queue/process", pending.process, ("project", "all_projects")),
)


def create(session: ViewerSession, token: str, stopping: threading.Event) -> ASGIApp:
    """Open streams end once `stopping` is set."""

    async def listen(request: Request) -> Response:
        given = _parameters(request, SCOPE)
        watch = await threads.run(lambda: stream.ChangePoller(session, given))
        events = stream.events(session.home, watch, stopping)
        return StreamingResponse(events, media_type="text/event-stream")

    def explain(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            return responses.failure(session.home, error)
        message = f"there is no route {request.method} {request.scope['path']}"
        return responses.error(error.status_code, message, error.headers)

    routes = [
        _asset("/", _STATIC / "index.html"),
        *(_asset(f"{ASSETS}/{file.name}", file) for file in _assets()),
        *(endpoint.route(session) for endpoint in ENDPOINTS),
        Route("/stream", listen),
    ]
    handlers = dict.fromkeys((HTTPException, MemError, Exception), explain)
    return Guard(Starlette(routes=routes, exception_handlers=handlers), token)


def _parameters(request: Request, accepted: tuple[str, ...]) -> Parameters:
    # Ignoring a body that names a project would act on the wrong one.
    if int(request.headers.get("content-length", 0)) > len("{}"):
        raise InputError("this route takes no body; give its parameters in the query string")
    return Parameters(request.query_params.multi_items(), accepted, request.path_params)


def _assets() -> list[Path]:
    return [file for file in _STATIC.iterdir() if file.suffix in (".css", ".js", ".svg")]


def _asset(path: str, file: Path) -> Route:
    def respond(request: Request) -> Response:
        return Response(file.read_bytes(), media_type=_MEDIA_TYPES[file.suffix])

    return Route(path, respond)
