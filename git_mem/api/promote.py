"""Writing a memory into the project's instruction file, for the user to commit."""

import os
from collections.abc import Sequence

from git_mem import files, text
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import run_by_agent
from git_mem.api.review import mark_accepted
from git_mem.api.values import Id
from git_mem.context import kinds
from git_mem.errors import InputError, NotSetUpError
from git_mem.folders import blocks
from git_mem.frozen import Frozen
from git_mem.git.repository import Repository
from git_mem.instructions import entries, holding
from git_mem.model import Memory
from git_mem.paths import real_path
from git_mem.view import View

_USUAL, _CLAUDES = "AGENTS.md", "CLAUDE.md"
_FILES = (_USUAL, _CLAUDES, ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")


class Promotion(Frozen):
    memory: Memory
    path: str  # from the root
    rows: list[str]  # none if the file held it already
    warnings: list[str]

    def as_json(self) -> dict[str, object]:
        return {"memory": self.memory.as_json(), "file": self.path, "added": "\n".join(self.rows)}


def promote(
    view: View, memory_id: Id, file: str | None, *, dry_run: bool = False, allow: bool = False
) -> Promotion:
    """`file` is as the user typed it. Without it, the one that the project has is chosen."""
    workspace = view.workspace
    if workspace is None or not workspace.repo.has_worktree:
        raise NotSetUpError("there is no instruction file here; run it in a worktree")
    repo = workspace.repo
    memory = _promotable(view, memory_id)
    path = _inside(repo, file or _chosen(repo))
    real = os.path.join(repo.root, path)
    old = files.content(real)
    rows = entries.item(memory)
    try:
        new = _with_rows(old, memory, rows)
    except InputError as error:
        raise InputError(f"{path} was not changed: {error}") from None
    if new != old and not allow and _may_hold_a_credential(repo, memory, rows):
        raise InputError(
            f"{path} was not changed, because {memory.ref} may hold a credential; "
            f"correct it with `git mem edit {memory.id}`, or pass --allow if it is harmless"
        )
    if not dry_run:
        if new != old:
            os.makedirs(os.path.dirname(real), exist_ok=True)
            if not files.replace(real, new, only_if=lambda: files.content(real) == old):
                raise InputError(f"something else has just changed {path}; try again")
        if not run_by_agent():
            with view.store.transaction():
                mark_accepted(view.store, view.get([memory.ref])[0])
        after_change(workspace)
    promoted = view.get([memory.ref])[0]
    return Promotion(promoted, path, rows if new != old else [], _warnings(repo, path))


def files_holding(view: View, memories: Sequence[Memory]) -> list[str]:
    """The project's instruction files that say what any of these notes says."""
    notes = [memory for memory in memories if kinds.is_deliberate(memory)]
    if view.workspace is None or not notes:
        return []
    root = view.workspace.repo.root
    contents = {name: files.content(os.path.join(root, name)) for name in _FILES}
    return [name for name in _FILES if any(map(_written(contents[name]).hold, notes))]


def _written(data: bytes) -> holding.Instructions:
    own = blocks.remove(data) or b""
    return holding.Instructions([text.decode(own, "it", "replace")])


def _promotable(view: View, memory_id: Id) -> Memory:
    refs = values.refs(memory_id)
    if len(refs) != 1 or refs[0].is_summary:
        raise InputError("name one note, rule or lesson to promote")
    (memory,) = view.get(refs)
    if memory.archived_at or memory.superseded_by:
        raise InputError(
            f"{memory.ref} is archived or superseded; "
            f"if it holds after all, restore it first with `git mem archive --undo {memory.id}`"
        )
    return memory


def _may_hold_a_credential(repo: Repository, memory: Memory, rows: list[str]) -> bool:
    """Markdown's escapes can hide one in the rows, and a rule's row has more than its title."""
    from git_mem.screening import Screen  # its patterns are slow to compile

    return Screen(repo).is_suspect(memory.title, entries.explanation(memory), "\n".join(rows))


def _chosen(repo: Repository) -> str:
    """The first that people wrote, and that teammates get."""
    for name in _FILES:
        path = os.path.join(repo.root, name)
        is_written = os.path.isfile(path) and not blocks.is_generated(files.content(path))
        if is_written and not _is_ignored(repo, name):
            return path
    return os.path.join(repo.root, _USUAL)


def _inside(repo: Repository, file: str) -> str:
    """A link that came with a clone could lead to any file of the user's."""
    real = real_path(file)
    if os.path.isdir(real):
        raise InputError(f"{file} is a folder; name a file with --file")
    path = os.path.relpath(real, repo.root).replace(os.sep, "/")
    if not {os.pardir, ".git"}.isdisjoint(path.lower().split("/")):
        raise InputError(f"{file} leads outside the project's files; name another with --file")
    return path


def _with_rows(data: bytes, memory: Memory, rows: list[str]) -> bytes:
    """Every byte that the file had is kept."""
    if _written(data).hold(memory):
        return data
    encoding = text.encoding(data)
    if encoding == "utf-8" and "".join(rows).isascii():
        decoded = data.decode(encoding, "surrogateescape")  # ASCII suits any 8-bit encoding
    else:
        text.decode(data, "it")
        decoded = data.decode(encoding)
    document = decoded.removeprefix(text.BYTE_ORDER_MARK)
    if entries.is_generated(document):
        raise InputError("it says that a tool generates it; name that tool's source with --file")
    if rows[0] in document.splitlines() and set(rows) <= set(document.splitlines()):
        return data
    changed = entries.added(document, rows)
    if not set(holding.passages("\n".join(rows))) <= set(holding.passages(changed)):
        raise InputError("it has a code fence or a comment that is never closed; close it")
    mark = decoded.removesuffix(document)
    return (mark + changed).encode(encoding, "surrogateescape")


def _warnings(repo: Repository, path: str) -> list[str]:
    found = []
    if _is_ignored(repo, path):
        found.append(f"git ignores {path}, so teammates will not get it")
    claudes = os.path.join(repo.root, _CLAUDES)
    is_another = os.path.isfile(claudes) and os.path.realpath(claudes) != os.path.join(
        repo.root, path
    )
    if path == _USUAL and is_another and _USUAL.encode() not in files.content(claudes):
        found.append(f"Claude Code reads only {_CLAUDES} here; add the line @{_USUAL} to that")
    return found


def _is_ignored(repo: Repository, path: str) -> bool:
    return bool(repo.raw("check-ignore", "--", path, allow=[1, 128]))
