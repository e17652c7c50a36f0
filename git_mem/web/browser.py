"""Opening the viewer in a browser, without showing its token to other local users."""

import html
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from git_mem import logbook

_REDIRECT = """<!doctype html>
<title>git mem</title>
<meta http-equiv="refresh" content="0; url={url}">
<a href="{url}">Open git mem</a>
"""


@contextmanager
def opened(home: str, url: str) -> Iterator[None]:
    """Anyone can read a process's arguments, so the browser gets a private file that redirects."""
    descriptor, name = tempfile.mkstemp(".html", "viewer-", home)
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(_REDIRECT.format(url=html.escape(url)))
        # Some browsers' launchers return only when the browser is closed.
        threading.Thread(target=_launch, args=[Path(name).as_uri()], daemon=True).start()
        yield
    finally:
        Path(name).unlink(missing_ok=True)


def _launch(address: str) -> None:
    if not webbrowser.open(address):
        logbook.say("no browser could be started; open the URL yourself")
