"""Server-sent events: what changes in the store, and in the repositories that it follows."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator

from git_mem import logbook
from git_mem.api.clones import StoreWatcher
from git_mem.model import Filters, Memory, Ref
from git_mem.web import threads
from git_mem.web.parameters import Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession

_TICK_SECONDS = 0.3
_WATCHED = 200  # the newest memories, whose records are sent when they change


class ChangePoller:
    """Looks for changes on behalf of one listener."""

    def __init__(self, session: ViewerSession, given: Parameters) -> None:
        self._session, self._given = session, given
        self._watcher = StoreWatcher(session.home)
        self._in_use = threading.Lock()
        try:
            self._stamps = self._watcher.ref_stamps()
            self._seen = (self._watcher.version(), self._stamps)
            self._recall_stamp = self._watcher.recall_stamp()
            self._newest = self._read()
        except Exception:
            self.close()
            raise

    def news(self) -> str:
        """The events since the last look."""
        return self._changes() + self._recalls()

    def close(self) -> None:
        # A listener can hang up in the middle of a look.
        with self._in_use:
            self._watcher.close()

    def _changes(self) -> str:
        with self._in_use:
            earlier = self._stamps
            self._stamps = self._watcher.ref_stamps()
            state = (self._watcher.version(), self._stamps)
        # While refs are moving, git is at work, and its hooks should be the first to reconcile.
        if state == self._seen or earlier != self._stamps:
            return ""
        known = self._newest
        self._newest = self._read()
        self._seen = state
        changed = [memory for ref, memory in self._newest.items() if known.get(ref) != memory]
        records = "".join(_event("memory", memory.as_json()) for memory in reversed(changed))
        return records + _event("change", {})

    def _recalls(self) -> str:
        earlier = self._recall_stamp
        self._recall_stamp = self._watcher.recall_stamp()
        return "" if earlier == self._recall_stamp else _event("recall", {})

    def _read(self) -> dict[Ref, Memory]:
        with self._session.view(self._given) as view:
            newest = view.judged(view.recent(Filters(summaries=True, retired=True), _WATCHED))
        return {memory.ref: memory for memory in newest}


async def events(home: str, poller: ChangePoller, stopping: threading.Event) -> AsyncIterator[str]:
    try:
        yield _event("ready", {})
        while not stopping.is_set():
            await asyncio.sleep(_TICK_SECONDS)
            news = await threads.run(poller.news)
            if news:
                yield news
    except Exception as error:  # noqa: BLE001 - the status line has gone; this is the boundary
        yield _event("failure", {"error": logbook.explain(home, error)})
    finally:
        poller.close()


def _event(name: str, data: Json) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
