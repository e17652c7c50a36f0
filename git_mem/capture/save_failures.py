"""Keeping a turn's failed commands with its memories, and finishing those of the turn before."""

from collections.abc import Sequence

from git_mem.capture import remedies
from git_mem.capture.events import TurnWork
from git_mem.capture.in_hook import shell
from git_mem.model import Memory, Ref
from git_mem.store import failures
from git_mem.store.database import Store


def save(store: Store, work: TurnWork, refs: Sequence[Ref], previous: Sequence[Memory]) -> None:
    """`refs` are the turn's memories, and `previous` those of the conversation's turn before.

    Call it in a transaction.
    """
    is_same_line = bool(previous) and previous[0].branch == work.last.branch
    if not (is_same_line or any(shell.starts_a_branch(run.text) for run in work.commands)):
        previous = []
    previous_refs = [memory.ref for memory in previous]
    earlier = failures.unsolved(store, previous_refs)
    own = remedies.follow(work, earlier)
    for failure in earlier:
        # If it simply passes now, the user did something between the turns that was not seen.
        is_explained = failure.ran or failure.edited or failure.passed != failure.command
        if failure.passed and is_explained:
            failures.add(store, failure, [*refs, *previous_refs])
    if refs:
        for failure in own:
            failures.add(store, failure, refs)
