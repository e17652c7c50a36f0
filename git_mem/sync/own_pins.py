"""What this user has pinned is their standing rule, which no teammate can change or take away."""

from git_mem import logbook
from git_mem.frozen import replace
from git_mem.model import Memory
from git_mem.store import writing
from git_mem.workspace import Workspace


def tell_of_revision(memory: Memory) -> None:
    _tell(memory, "has been rewritten by its author", "it keeps the text that you pinned")


def tell_of_edit(memory: Memory) -> None:
    _tell(memory, "has been edited by a teammate", "it keeps its text until you unpin it")


def tell_of_hiding(memory: Memory, kind: str) -> None:
    what = "withdrawn" if kind == "adopted" else kind
    _tell(memory, f"has been {what} by a teammate", "it stays in view until you unpin it")


def keep_a_copy(workspace: Workspace, memory: Memory) -> None:
    """Of a pinned one that a teammate has forgotten. The copy is local: it never travels."""
    copy = replace(memory, uid="", key=None, local=True)
    ref = writing.add(workspace.store, copy, workspace.place(memory.branch))
    writing.mark(workspace.store, [ref], pinned_by=memory.pinned_by, pinned_here=True)
    erasing = f"`git mem forget {ref.removeprefix('#')}` erases it"
    _tell(memory, "has been forgotten by a teammate", f"it stays here as {ref}; {erasing}")


def _tell(memory: Memory, event: str, outcome: str) -> None:
    logbook.say(f"{memory.ref} {event}, but you pinned it, so {outcome}")
