"""Which of a line's memories to adopt or withdraw, given what has landed. Pure."""

from collections.abc import Iterable, Sequence

from git_mem.frozen import Frozen
from git_mem.model import Adoption, Ref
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
        support = supporting(memory, landings)
        best = max(support, key=lambda found: (found.seq, not found.why.via), default=None)
        if not memory.adopted:
            if best and not memory.vetoed:
                result.adopt.setdefault(best, []).append(memory.ref)
            continue
        commits = {found.why.commit for found in support}
        if not memory.detected_at or memory.detected_at in commits:
            continue
        if best:
            result.repoint.setdefault(best, []).append(memory.ref)
        else:
            result.withdraw.append(memory.ref)
    return result


def supporting(memory: AdoptionState, landings: Sequence[Landing]) -> list[Landing]:
    """A memory waits for the checkpoint at which it was made, or any later one."""
    found = []
    for landing in landings:
        was_dropped = memory.dropped is not None and memory.dropped <= landing.seq
        if landing.without < memory.awaits <= landing.seq and not was_dropped:
            found.append(landing)
    return found
