"""Pinning memories, so that every agent starts with them."""

import os
from collections.abc import Sequence

from git_mem import clients, logbook
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.values import Ids
from git_mem.context import pins
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import PERSONAL_ID, Memory, Ref
from git_mem.store import projects, start_up, writing
from git_mem.store.database import Store
from git_mem.view import View


def run_by_agent() -> bool:
    """Whether this process was started from an agent's shell."""
    return any(os.environ.get(name) for client in clients.every() for name in client.variables)


def pin(view: View, ids: Ids, *, by_agent: bool, undo: bool = False) -> list[Memory]:
    """Pin memories, or unpin them. Only the user's own pin makes a standing rule."""
    with view.store.transaction():
        memories = view.get(values.refs(ids))
        if undo:
            if by_agent:
                protect_rules(memories)
            refs = [memory.ref for memory in memories if memory.pinned]
            writing.mark(view.store, refs, pinned_by=None, pinned_here=False)
        else:
            mark_pinned(view.store, memories, view.user, by_agent=by_agent)
    if view.workspace:
        after_change(view.workspace)
    warn_of_overflow(view)
    return view.judged(view.get(memory.ref for memory in memories))


def pinned(view: View) -> list[Memory]:
    """The project's pins, oldest first, with those that wait on other branches."""
    return start_up.pins(view.store, view.with_unmerged().scope)


def warn_of_overflow(view: View) -> None:
    warning = _fitted(view).overflow if view.project else ""
    if warning:
        logbook.say(warning)


def overflow(view: View, memories: Sequence[Memory]) -> tuple[str, set[Ref]]:
    """For the projects of those that are pinned: any warning, and the pins that are cut."""
    warning = ""
    cut = set()
    shown = [each for each in memories if each.pinned and not each.archived_at]
    for project_id in dict.fromkeys(memory.project_id for memory in shown):
        if project_id == PERSONAL_ID:
            its_view = view if view.project else view.for_personal()
        else:
            its_view = view.for_project(projects.get(view.store, project_id).name)
        # The page lists every branch's pins, but an agent is given only those of its own.
        its_view = replace(its_view, scope=replace(its_view.scope, unmerged=False))
        part = _fitted(its_view)
        if part.overflow:
            warning = part.overflow
            given = {memory.ref for memory in start_up.pins(view.store, its_view.scope)}
            cut |= given - {*part.rules.whole, *part.others.whole}
    return warning, cut


def _fitted(view: View) -> pins.PinnedPart:
    return pins.fit(start_up.pins(view.store, view.scope))


def mark_pinned(
    store: Store, memories: Sequence[Memory], user: str | None, *, by_agent: bool
) -> None:
    """Call it in a transaction. An agent leaves an earlier pin as it is."""
    for memory in memories:
        if memory.archived_at or memory.superseded_by:
            raise InputError(
                f"{memory.ref} is archived or superseded, so no agent would see it; "
                f"restore it first with `git mem archive --undo {memory.ref.removeprefix('#')}`"
            )
        if memory.dropped is not None:
            raise InputError(f"the commit of {memory.ref} was dropped, so no agent would see it")
    name = user or "an unnamed user"
    if by_agent:
        unpinned = [memory.ref for memory in memories if not memory.pinned]
        writing.mark(store, unpinned, pinned_by=f"an agent of {name}")
    else:
        writing.mark(store, [memory.ref for memory in memories], pinned_by=name, pinned_here=True)


def protect_rules(memories: Sequence[Memory]) -> None:
    """Refuse an agent that would take away one of the user's standing rules."""
    for memory in memories:
        if memory.pinned_here:
            raise InputError(
                f"{memory.ref} is the user's standing rule, which an agent may not change or "
                "remove; ask them to unpin it, in their own terminal or in the viewer"
            )
