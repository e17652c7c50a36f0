"""Which of a line's memories to adopt or withdraw, given what has landed. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from git_mem.model import Adoption, Ref
from git_mem.store.ledger import AdoptionState


@dataclass(frozen=True)
class Landing:
    seq: int  # the checkpoint of the line that has landed
    why: Adoption
    seen_by: int | None
    without: int = -1  # a reverted checkpoint whose work this one does not bring back


@dataclass(frozen=True)
class Plan:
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
        elif memory.detected_at and all(
            found.why.commit != memory.detected_at for found in support
        ):
            (result.repoint.setdefault(best, []) if best else result.withdraw).append(memory.ref)
    return result


def supporting(memory: AdoptionState, landings: Sequence[Landing]) -> list[Landing]:
    """A memory waits for the checkpoint at which it was made, or any later one."""
    return [
        landing
        for landing in landings
        if landing.without < memory.awaits <= landing.seq
        and (memory.dropped is None or landing.seq < memory.dropped)
    ]
