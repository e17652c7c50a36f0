"""Results, failures and the page's own files, as HTTP responses."""

import json
from collections.abc import Mapping
from pathlib import Path

from starlette.responses import Response

from git_mem import logbook
from git_mem.errors import ConflictError, InputError, NotFoundError, StoreBusyError

Json = dict[str, object]

STATIC = Path(__file__).with_name("static")

# Not left to `mimetypes`: on Windows it asks the registry, which may call a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_STATUSES = {InputError: 400, NotFoundError: 404, ConflictError: 409, StoreBusyError: 503}


def data(value: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, as `--json` is: a path that is not UTF-8 could not be encoded otherwise.
    return Response(json.dumps(value) + "\n", status, headers, "application/json")


def file(name: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    path = STATIC / name
    return Response(path.read_bytes(), status, headers, _MEDIA_TYPES[path.suffix])


def error(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return data({"error": message}, status, headers)


def failure(home: str, cause: Exception) -> Response:
    """The sentence that the command line would print. A bug's traceback goes to the log."""
    message = logbook.explain(home, cause)
    for kind, status in _STATUSES.items():
        if isinstance(cause, kind):
            return error(status, message)
    return error(500, message)
