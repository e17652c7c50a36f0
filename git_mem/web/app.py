"""The application: which path leads to which route, and the page's own files."""

import json
import threading
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from git_mem import clients, streams
from git_mem.errors import InputError, MemError
from git_mem.frozen import Frozen
from git_mem.model import EVIDENCE, SUMMARY_FIELDS, TYPES
from git_mem.web import responses, routes, stream, threads
from git_mem.web.guard import ASSETS, Guard
from git_mem.web.parameters import FILTERS, PAGING, SCOPE, Parameters
from git_mem.web.viewer_session import ViewerSession

_LISTING = (*SCOPE, *FILTERS, *PAGING, "standings")
_MIXED_LISTING = (*_LISTING, "summaries")
_UNTYPED_LISTING = tuple(name for name in _LISTING if name != "type")
_SEARCH = ("query", "mode", "order", "snippets", *_MIXED_LISTING)
_PROJECT = ("project", "all_projects")
_RECALLS = ("memory", *_PROJECT, *PAGING, "standings")
_TIMELINE = ("anchor", "query", "before", "after", *SCOPE, "standings")


class ApiRoute(Frozen):
    method: str
    path: str
    handler: Callable[[ViewerSession, Parameters], responses.Json]
    accepts: tuple[str, ...] = ()
    takes_body: bool = False

    def route(self, session: ViewerSession) -> Route:
        async def respond(request: Request) -> Response:
            given = await _parameters(request, self.accepts, takes_body=self.takes_body)
            return await threads.run(lambda: responses.data(self.handler(session, given)))

        return Route(self.path, respond, methods=[self.method])


ENDPOINTS = (
    ApiRoute("GET", "/api/health", routes.health),
    ApiRoute("GET", "/api/stats", routes.stats, (*SCOPE, *FILTERS)),
    ApiRoute("GET", "/api/activity", routes.activity, (*SCOPE, *FILTERS)),
    ApiRoute("GET", "/api/projects", routes.projects, PAGING),
    ApiRoute("GET", "/api/observations", routes.observations, _MIXED_LISTING),
    ApiRoute("GET", "/api/observations/{id}", routes.observation),
    ApiRoute("GET", "/api/observations/{id}/history", routes.history, PAGING),
    ApiRoute("GET", "/api/observations/{id}/sources", routes.sources, PAGING),
    ApiRoute("POST", "/api/observations/{id}/edit", routes.edit_memory, takes_body=True),
    ApiRoute("POST", "/api/observations/{id}/archive", routes.archive_memory),
    ApiRoute("POST", "/api/observations/{id}/restore", routes.restore_memory),
    ApiRoute("POST", "/api/observations/{id}/pin", routes.pin_memory),
    ApiRoute("POST", "/api/observations/{id}/unpin", routes.unpin_memory),
    ApiRoute("GET", "/api/pins", routes.pins, (*SCOPE, *PAGING, "standings")),
    ApiRoute("GET", "/api/lessons", routes.current_lessons, (*SCOPE, *PAGING, "standings")),
    ApiRoute("GET", "/api/review", routes.review_queue, ("project", *PAGING)),
    ApiRoute("POST", "/api/review/{id}/{answer}", routes.settle_item, ("project",)),
    ApiRoute("GET", "/api/summaries", routes.summaries, _UNTYPED_LISTING),
    ApiRoute("GET", "/api/summaries/{id}", routes.summary),
    ApiRoute("GET", "/api/search", routes.search, _SEARCH),
    ApiRoute("GET", "/api/timeline", routes.timeline, _TIMELINE),
    ApiRoute("GET", "/api/recalls", routes.recalls, _RECALLS),
    ApiRoute("GET", "/api/conversations", routes.conversations, (*_PROJECT, *PAGING)),
    ApiRoute("GET", "/api/conversations/{id}", routes.conversation, _PROJECT),
    ApiRoute("GET", "/api/context/inject", routes.start_up_context, ("project",)),
    ApiRoute("GET", "/api/lines", routes.lines, ("memory", *SCOPE, *PAGING)),
    ApiRoute("GET", "/api/overlaps", routes.open_overlaps, (*_PROJECT, *PAGING)),
    ApiRoute("GET", "/api/hand-overs", routes.hand_overs, (*_PROJECT, *PAGING)),
    ApiRoute("POST", "/api/lines/{id}/adopt", routes.adopt_line),
    ApiRoute("POST", "/api/lines/{id}/undo", routes.undo_line),
    ApiRoute("GET", "/api/pending-queue", routes.pending, (*_PROJECT, *PAGING)),
    ApiRoute("POST", "/api/pending-queue/process", routes.process_pending, _PROJECT),
)


def create(session: ViewerSession, token: str, stopping: threading.Event) -> ASGIApp:
    """Open streams end once `stopping` is set."""

    async def listen(request: Request) -> Response:
        given = await _parameters(request, SCOPE)
        poller = await threads.run(lambda: stream.ChangePoller(session, given))
        events = stream.events(session.home, poller, stopping)
        return StreamingResponse(events, media_type="text/event-stream")

    def explain(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            return responses.failure(session.home, error)
        message = f"there is no route {request.method} {request.scope['path']}"
        return responses.error(error.status_code, message, error.headers)

    served = [
        _asset("/", "index.html"),
        *(_asset(f"{ASSETS}/{name}", name) for name in _assets()),
        Route(f"{ASSETS}/model.js", _model),
        *(endpoint.route(session) for endpoint in ENDPOINTS),
        Route("/stream", listen),
    ]
    handlers = dict.fromkeys((HTTPException, MemError, Exception), explain)
    return Guard(Starlette(routes=served, exception_handlers=handlers), token)


async def _parameters(
    request: Request, accepted: tuple[str, ...], *, takes_body: bool = False
) -> Parameters:
    body = await _body(request)
    # Ignoring a body that names a project would act on the wrong one.
    if len(body) > len("{}") and not takes_body:
        raise InputError("this route takes no body; give its parameters in the query string")
    return Parameters(request.query_params.multi_items(), accepted, request.path_params, body)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > streams.MOST_RECORD_CHARACTERS:
            raise InputError(streams.LIMIT)
    return bytes(body)


def _model(request: Request) -> Response:
    """What the page needs of `model.py`, as a module that it can import."""
    values = {"TYPES": TYPES, "SUMMARY_FIELDS": SUMMARY_FIELDS, "EVIDENCE": EVIDENCE}
    values["CLIENTS"] = {client.name: client.title for client in clients.every()}
    lines = [f"export const {name} = {json.dumps(value)};\n" for name, value in values.items()]
    return Response("".join(lines), media_type="text/javascript")


def _assets() -> list[str]:
    files = responses.STATIC.iterdir()
    return [file.name for file in files if file.suffix in (".css", ".js", ".svg")]


def _asset(path: str, name: str) -> Route:
    return Route(path, lambda request: responses.file(name))
