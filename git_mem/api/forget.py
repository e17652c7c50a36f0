"""Erasing memories for good."""

from git_mem import logbook, traces
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import protect_rules, run_by_agent
from git_mem.api.values import Ids
from git_mem.errors import MemError
from git_mem.frozen import replace
from git_mem.model import PERSONAL_ID, Filters, Memory
from git_mem.store import erasure
from git_mem.view import View


def matching(view: View, filters: Filters) -> list[Memory]:
    """What the filters would erase. A project sees the personal notes, but does not own them."""
    is_personal_too = view.project is None or view.project.id == PERSONAL_ID
    wanted = replace(filters, retired=True, personal=is_personal_too)
    return view.recent(wanted, values.LARGEST_COUNT)


def forget(view: View, ids: Ids) -> list[Memory]:
    """Erase memories from every file of the store. Returns what they were."""
    with view.store.transaction():
        memories = view.get(values.refs(ids))
        if run_by_agent():
            protect_rules(memories)
        erasure.erase(view.store, memories)
        # Once the memories are gone, nothing tells what their words were. So these go first, and
        # a forget that fails or is killed can be repeated.
        try:
            traces.erase_words(view.store, memories)
        except (MemError, OSError) as error:
            cause = logbook.explain(view.store.home, error)
            raise MemError(
                f"{cause}; no memory was forgotten, though its words may have left the queue and "
                "the log. Mend that, and forget it again"
            ) from None
    traces.scrub(view.store, memories)
    if view.workspace:
        after_change(view.workspace)
    return memories
