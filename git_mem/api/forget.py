"""Erasing memories for good."""

from collections.abc import Sequence

from git_mem import traces
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import protect_rules, run_by_agent
from git_mem.api.values import Ids
from git_mem.capture import duplicates, save_requests
from git_mem.frozen import Frozen, replace
from git_mem.git import remotes
from git_mem.model import PERSONAL_ID, Filters, Memory
from git_mem.store import erasure, remote_state
from git_mem.sync.record_format import MEMORY
from git_mem.view import View


class Forgetting(Frozen):
    """What a `forget` erases, and what it leaves for the user to judge."""

    chosen: Sequence[Memory]
    parts: Sequence[Memory]  # that capture made of the same turns
    others: Sequence[tuple[Memory, str]]  # that may tell some of the same, each with the reason

    @property
    def erased(self) -> list[Memory]:
        return [*self.chosen, *self.parts]

    @property
    def command(self) -> str:
        """The one that erases the others."""
        return " ".join(["git mem forget", *(m.ref.removeprefix("#") for m, _ in self.others)])


def matching(view: View, filters: Filters) -> list[Memory]:
    """What the filters would erase. A project sees the personal notes, but does not own them."""
    is_personal_too = view.project is None or view.project.id == PERSONAL_ID
    # What cannot be undone is never done on a guess at which file was meant.
    wanted = replace(filters, retired=True, personal=is_personal_too, file_endings=())
    return view.recent(wanted, values.LARGEST_COUNT)


def plan(view: View, chosen: Sequence[Memory], *, by_id: bool) -> Forgetting:
    """Filters say which branches and projects are meant, so they leave a turn's twins alone."""
    if not chosen:
        return Forgetting([], [], [])
    parts = duplicates.parts(view.store, chosen, twins=by_id)
    return Forgetting(chosen, parts, duplicates.others(view.store, [*chosen, *parts]))


def remotes_holding(view: View, memories: Sequence[Memory]) -> list[tuple[str, str | None]]:
    """The address of each remote that this store has sent any to, and this clone's name for it."""
    names: dict[str, str] = {}
    if view.workspace:
        settings, root = view.workspace.settings, view.workspace.repo.root
        for name in remotes.names(settings):
            url = settings.git[f"remote.{name}.url"][0]
            names.setdefault(remotes.normalise(url, root), name)
    held = remote_state.addresses_holding(view.store, (m.uid for m in memories), MEMORY)
    return [(address, names.get(address)) for address in held]


def carry_out(view: View, planned: Forgetting) -> bool:
    """Erase the memories from the store, and then from every file. False as for `finish`."""
    with view.store.transaction():
        memories = view.get(memory.ref for memory in planned.erased)
        if run_by_agent():
            protect_rules(memories)
        erasure.erase(view.store, memories)
    is_clean = finish(view)
    if view.workspace:
        after_change(view.workspace)
    else:
        save_requests.recount(view.store)
    return is_clean


def finish(view: View) -> bool:
    """Remove the traces of all that has been forgotten, also by a process that was killed.

    False if some of the text may stay, in a place that has been named.
    """
    return traces.scrub(view.store)


def forget(view: View, ids: Ids) -> tuple[Forgetting, bool]:
    finish(view)
    planned = plan(view, view.get(values.refs(ids)), by_id=True)
    return planned, carry_out(view, planned)
