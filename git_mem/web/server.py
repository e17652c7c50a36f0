"""Running the viewer in the foreground, on loopback, until it is told to stop."""

import errno
import os
import secrets
import socket
import threading
import zlib
from collections.abc import Callable
from types import FrameType

import uvicorn

from git_mem.errors import InputError
from git_mem.web import app
from git_mem.web.viewer_session import ViewerSession

_HOST = "127.0.0.1"
_USER_PORTS = range(24000, 26000)  # below those that systems hand out to outgoing connections
_GRACE_SECONDS = 1


def default_port() -> int:
    """The same at every run, and seldom another user's."""
    return _USER_PORTS[zlib.crc32(os.fsencode(os.path.expanduser("~"))) % len(_USER_PORTS)]


def serve(session: ViewerSession, port: int, on_ready: Callable[[str], None]) -> None:
    """Calls `on_ready` with the URL, token included. Returns after Ctrl-C or SIGTERM."""
    # Every repository is read through this one store, and the folder may be removed meanwhile.
    os.environ["GIT_MEM_HOME"] = session.home
    os.chdir(session.home)
    token = secrets.token_hex(24)
    with _listen(port) as listener:
        url = f"http://{_HOST}:{listener.getsockname()[1]}/?token={token}"
        _ViewerServer(session, token, lambda: on_ready(url)).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        is_busy = error.errno == errno.EADDRINUSE
        cause = "is in use, perhaps by another `git mem serve`" if is_busy else "is not open to you"
        raise InputError(f"port {port} {cause}; choose another with --port, or --port 0") from None


class _ViewerServer(uvicorn.Server):
    def __init__(self, session: ViewerSession, token: str, on_ready: Callable[[], None]) -> None:
        self._on_ready, self._stopping = on_ready, threading.Event()
        config = uvicorn.Config(
            app.create(session, token, self._stopping),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            # URLs hold the token, and a bug is already in the store's log.
            access_log=False,
            log_level="critical",
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would wait for streams, and raise the signal again before any clean-up."""
        self.should_exit = True
        self._stopping.set()
