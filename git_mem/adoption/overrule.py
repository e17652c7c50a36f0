"""A user's own word that a line has landed, or has not. It outranks detection."""

from collections.abc import Iterator, Sequence

from git_mem.adoption.apply import landings
from git_mem.adoption.outcome import Change
from git_mem.adoption.plan import supporting
from git_mem.errors import NotFoundError
from git_mem.model import USER, Adoption, Project
from git_mem.store import ledger, lines, writing
from git_mem.store.database import Store
from git_mem.store.lines import Line

_BY_HAND = Adoption(how="manual", evidence=USER)


def lines_called(store: Store, project: Project, name: str, clone_id: int | None) -> list[Line]:
    """The latest life of a branch, and any imported line of that name. Never an older life."""
    for prefix in ("", f"{project.name}/", "refs/heads/", "origin/"):
        found = lines.named(store, project, name.removeprefix(prefix))
        if found:
            break
    else:
        raise NotFoundError(
            f"{project.name} has no memories from a branch {name!r}; see `git mem status`"
        )
    imported = [line for line in found if line.clone_id is None]
    tracked = [line for line in found if line.clone_id is not None]
    if not tracked:
        return imported
    latest = min(tracked, key=lambda line: (line.clone_id != clone_id, line.gone_at is not None))
    return [latest, *imported]


def last_adopted(store: Store, project: Project) -> list[Line]:
    line_id = ledger.latest_adopted_line(store, project)
    if not line_id:
        raise NotFoundError(f"{project.name} has no adoption to undo")
    return [lines.get(store, line_id)]


def adopt(store: Store, project: Project, chosen: Sequence[Line]) -> Iterator[Change]:
    for line in chosen:
        lines.change(store, line, undone_seq=0)
        memories = ledger.adoption_states(store, line.id)
        refs = tuple(each.ref for each in memories if each.dropped is None and not each.adopted)
        if refs:
            ledger.adopt(store, refs, project, line.id, _BY_HAND)
            yield Change(line.name, True, refs, _BY_HAND)


def undo(store: Store, chosen: Sequence[Line]) -> Iterator[Change]:
    for line in chosen:
        landed = landings(store, line)
        adopted = [memory for memory in ledger.adoption_states(store, line.id) if memory.adopted]
        # Taking back one's own early adoption does not rule out the real merge.
        vetoed = [memory.ref for memory in adopted if supporting(memory, landed)]
        writing.mark(store, vetoed, vetoed=True)
        if landed:
            lines.change(store, line, undone_seq=max(landing.seq for landing in landed))
        if adopted:
            refs = tuple(memory.ref for memory in adopted)
            ledger.withdraw(store, refs, line.id, _BY_HAND)
            yield Change(line.name, False, refs, _BY_HAND)
