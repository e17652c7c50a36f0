"""Hiding memories from listings, searches and context, and bringing them back."""

from git_mem import dates
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import protect_rules, run_by_agent
from git_mem.api.values import Ids
from git_mem.capture import save_requests
from git_mem.model import Memory
from git_mem.store import reading, successions, writing
from git_mem.view import View


def archive(view: View, ids: Ids, *, undo: bool = False) -> list[Memory]:
    """Hide memories or, with `undo`, restore archived and superseded ones. Returns them all."""
    store = view.store
    with store.transaction():
        memories = view.get(values.refs(ids))
        if run_by_agent():
            protect_rules(memories)
        chosen = [memory.ref for memory in memories]
        if undo:
            writing.mark(store, chosen, archived_at=None)
            successions.restore(store, memories)
        else:
            shown = [memory.ref for memory in memories if not memory.archived_at]
            writing.mark(store, shown, archived_at=dates.now())
    if view.workspace:
        after_change(view.workspace)
    else:
        save_requests.recount(view.store)
    return view.judged(view.get(chosen))


def retired(view: View) -> list[Memory]:
    """The archived and superseded memories of the view's projects, latest archived first."""
    every = reading.everything(view.store, view.scope.projects)
    seen = successions.as_seen(view.store, view.scope, every)
    hidden = (memory for memory in seen if memory.archived_at or memory.superseded_by)
    return sorted(hidden, key=lambda m: (m.archived_at or "", m.created_at, m.ref), reverse=True)
