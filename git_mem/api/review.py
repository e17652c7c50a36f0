"""Listing what waits for the user, and carrying out their answers."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.after_change import after_change
from git_mem.api import edit, pin
from git_mem.errors import InputError, NotFoundError
from git_mem.frozen import Frozen, replace
from git_mem.model import LESSON, Memory
from git_mem.review import items, waiting
from git_mem.review.items import ReviewItem
from git_mem.staleness import present
from git_mem.store import lessons, reviews, successions, writing
from git_mem.store.database import Store
from git_mem.view import View


class Settled(Frozen):
    item: str
    action: str
    outcome: str  # a sentence
    memories: Sequence[Memory]  # as they now are

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.item,
            "action": self.action,
            "outcome": self.outcome,
            "memories": [memory.as_json() for memory in self.memories],
        }


def queue(view: View) -> list[ReviewItem]:
    return waiting.items(view)


def settle(view: View, action: str, names: Sequence[str]) -> list[Settled]:
    """All of the items or none. Each is named by its id, or by that of one of its memories."""
    if pin.run_by_agent():
        raise InputError(
            "only the user may settle these; ask them to run `git mem review` in their own "
            "terminal, or to start the viewer there"
        )
    if action not in items.ACTIONS:
        raise InputError(f"{action!r} is no answer; choose from {', '.join(items.ACTIONS)}")
    every = queue(view)
    chosen = {item.id: item for item in (_named(every, name, action) for name in names)}
    with view.store.transaction():
        for item in chosen.values():
            if replace(item, memories=_now(view, item)).id != item.id:
                raise NotFoundError(f"{item.id} has just changed; look at it again")
        outcomes = [_carry_out(view, item, action) for item in chosen.values()]
    if view.workspace:
        for item in chosen.values():
            if (item.kind, action) == (items.CHANGED, items.KEEP):
                present.tie_note(view.workspace, item.memories[0])
                _settle_what_remains(view, item)
        after_change(view.workspace)
    if action == items.PIN:
        pin.warn_of_overflow(view)
    return [
        Settled(item.id, action, outcome, _now(view, item))
        for item, outcome in zip(chosen.values(), outcomes, strict=True)
    ]


def mark_accepted(store: Store, memory: Memory) -> None:
    """Call it in a transaction."""
    if memory.lesson and memory.awaits_acceptance:
        lessons.save(store, memory.ref, replace(memory.lesson, is_accepted=True))


def _named(every: Sequence[ReviewItem], name: str, action: str) -> ReviewItem:
    found = []
    for item in every:
        if name.removeprefix("#") in (item.id, *(str(memory.id) for memory in item.memories)):
            found.append(item)
    if not found:
        raise NotFoundError(
            f"{name!r} is not waiting; it may have changed, or been settled. "
            "`git mem review --json` lists what is"
        )
    fitting = [item for item in found if action in (each.name for each in item.actions)]
    if not fitting:
        answers = ", ".join(each.name for each in found[0].actions)
        raise InputError(f"{action} does not settle {found[0].id}; choose from {answers}")
    if len(fitting) > 1:
        raise InputError(f"{name} is in several items; name one of {[i.id for i in fitting]}")
    return fitting[0]


def _settle_what_remains(view: View, kept: ReviewItem) -> None:
    """Tied to today's code, it may still be marked in other words, as when its file has gone."""
    for item in waiting.changed(view, _now(view, kept)):
        reviews.settle(view.store, item.id, item.memories)


def _now(view: View, item: ReviewItem) -> list[Memory]:
    return view.get(memory.ref for memory in item.memories)


def _carry_out(view: View, item: ReviewItem, action: str) -> str:
    store = view.store
    memories = _now(view, item)
    first, last = memories[0], memories[-1]
    if item.kind == items.DOUBT:
        lessons.settle_doubts(store, first.ref)
    if action == items.ACCEPT:
        mark_accepted(store, first)
        return f"Accepted {first.ref}."
    if action == items.PIN:
        mark_accepted(store, first)  # or unpinning it would put it back in the queue
        pin.mark_pinned(store, [first], view.user, by_agent=False)
        return f"Pinned {first.ref}. Every agent starts with it as your rule."
    if action in (items.KEEP, items.BOTH):
        reviews.settle(store, item.id, memories)
        if item.kind == items.CHANGED:
            edit.renew(view, first)
        return f"Kept {' and '.join(memory.ref for memory in memories)}."
    loser = last if action == items.FIRST else first
    writing.mark(store, [loser.ref], archived_at=dates.now())
    if item.kind == LESSON:  # a correction that is rejected must not take the earlier lesson along
        successions.withdraw(store, [loser.ref])
    return f"Archived {loser.ref}; `git mem archive --undo {loser.id}` restores it."
