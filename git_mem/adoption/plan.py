"""Which of a line's memories to adopt or withdraw, given what has landed. Pure."""

from collections.abc import Iterable, Sequence

from git_mem.frozen import Frozen
from git_mem.model import ANCESTRY, Adoption, Ref
from git_mem.store.ledger import AdoptionState


class Landing(Frozen):
    seq: int  # the checkpoint of the line that has landed
    why: Adoption
    seen_by: int | None
    without: int = -1  # a reverted checkpoint whose work this one does not bring back


class Plan(Frozen):
    adopt: dict[Landing, list[Ref]]
    repoint: dict[Landing, list[Ref]]  # adopted already, at a commit that has been replaced
    withdraw: list[Ref]


def plan(memories: Iterable[AdoptionState], landings: Sequence[Landing]) -> Plan:
    result = Plan({}, {}, [])
    for memory in memories:
        best = best_support(memory, landings)
        if not memory.adopted:
            if best and not memory.vetoed:
                result.adopt.setdefault(best, []).append(memory.ref)
            continue
        commits = {found.why.commit for found in _supporting(memory, landings)}
        if not memory.detected_at or memory.detected_at in commits:
            continue
        if best:
            result.repoint.setdefault(best, []).append(memory.ref)
        else:
            result.withdraw.append(memory.ref)
    return result


def best_support(memory: AdoptionState, landings: Sequence[Landing]) -> Landing | None:
    """The latest landing that brings a memory, and its line's own rather than another's."""
    support = _supporting(memory, landings)
    return max(support, key=lambda found: (found.seq, not found.why.via), default=None)


def _supporting(memory: AdoptionState, landings: Sequence[Landing]) -> list[Landing]:
    """A memory waits for the checkpoint at which it was made, or any later one."""
    found = []
    for landing in landings:
        is_awaited = landing.without < memory.awaits <= landing.seq
        if is_awaited and not _was_dropped(memory, landing, landings):
            found.append(landing)
    return found


def _was_dropped(memory: AdoptionState, landing: Landing, landings: Sequence[Landing]) -> bool:
    """A squash of an amended commit holds the version before it too, but is not that version."""
    if memory.dropped is None:
        return False
    if landing.why.evidence == ANCESTRY:
        return memory.dropped <= landing.seq
    together = [each.seq for each in landings if each.why.commit == landing.why.commit]
    return memory.dropped <= max(together)
