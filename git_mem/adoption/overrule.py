"""A user's own word that a line has landed, or has not. It outranks detection."""

from collections.abc import Iterator, Sequence

from git_mem.adoption.apply import landings
from git_mem.adoption.outcome import Change
from git_mem.adoption.plan import best_support
from git_mem.errors import NotFoundError
from git_mem.model import USER, Adoption, Project, Ref
from git_mem.store import checkpoints, ledger, lines, writing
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
    return [latest, *imported, *_shared_of(store, project, latest)]


def _shared_of(store: Store, project: Project, line: Line) -> list[Line]:
    """Teammates' lines of the same name, whose work this one holds."""
    own = checkpoints.of_lines(store, [line.id])
    same = checkpoints.at(store, project, [found.tip for found in own])
    held = {found.line_id for found in checkpoints.with_merged(store, [each.id for each in same])}
    held.discard(line.id)
    received = lines.received(store, project)
    return [each for each in received if each.id in held and each.name == line.name]


def last_adopted(store: Store, project: Project) -> list[Line]:
    line_id = ledger.latest_adopted_line(store, project)
    if not line_id:
        raise NotFoundError(f"{project.name} has no adoption to undo")
    return [lines.get(store, line_id)]


def adopt(store: Store, project: Project, chosen: Sequence[Line]) -> Iterator[Change]:
    """What has evidence is adopted on it, so that a revert still withdraws it. The rest by hand."""
    for line in chosen:
        landed = landings(store, lines.change(store, line, undone_seq=0))
        earlier = _earlier_evidence(store, line)
        grounds: dict[tuple[Adoption, int | None], list[Ref]] = {}
        for memory in ledger.adoption_states(store, line.id):
            if memory.adopted or memory.dropped is not None:
                continue
            landing = best_support(memory, landed)
            if landing:
                ground = (landing.why, landing.seen_by)
            else:
                ground = (earlier if memory.vetoed else _BY_HAND, None)
            grounds.setdefault(ground, []).append(memory.ref)
        for (why, seen_by), refs in grounds.items():
            ledger.adopt(store, refs, project, line.id, why, seen_by)
            yield Change(line.name, True, tuple(refs), why)


def undo(store: Store, chosen: Sequence[Line]) -> Iterator[Change]:
    for line in chosen:
        landed = landings(store, line)
        adopted = [memory for memory in ledger.adoption_states(store, line.id) if memory.adopted]
        # Taking back one's own early adoption does not rule out the real merge. Any other does.
        vetoed = []
        for memory in adopted:
            if memory.evidence != USER or best_support(memory, landed):
                vetoed.append(memory.ref)
        writing.mark(store, vetoed, vetoed=True)
        if landed:
            lines.change(store, line, undone_seq=max(landing.seq for landing in landed))
        if adopted:
            refs = tuple(memory.ref for memory in adopted)
            ledger.withdraw(store, refs, line.id, _BY_HAND)
            yield Change(line.name, False, refs, _BY_HAND)


def _earlier_evidence(store: Store, line: Line) -> Adoption:
    """For an undone adoption that no checkpoint bears out, as when a teammate saw it land."""
    for why in reversed(ledger.unwatched_adoptions(store, line.id)):
        if why.evidence != USER:
            return why
    return _BY_HAND
