"""Adding a memory."""

import json
import os
from collections.abc import Sequence
from contextlib import closing

from git_mem.adoption import placement
from git_mem.after_change import after_change, only_a_warning
from git_mem.api import values
from git_mem.api.pin import mark_pinned, protect_rules, run_by_agent, warn_of_overflow
from git_mem.api.values import Ids, Texts
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.in_hook.spool import tag
from git_mem.errors import InputError
from git_mem.frozen import Frozen, replace
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import SUMMARY, Draft, Memory, Ref, known_type
from git_mem.paths import native
from git_mem.redact import redact
from git_mem.search import similar
from git_mem.staleness import present
from git_mem.store import (
    file_states,
    lines,
    maintenance,
    personal,
    projects,
    reading,
    successions,
    unconfirmed_notes,
    writing,
)
from git_mem.store.database import Store
from git_mem.store.unconfirmed_notes import UnconfirmedNote
from git_mem.store.validation import MOST_CHARACTERS
from git_mem.text import one_line
from git_mem.view import View
from git_mem.workspace import Workspace

MCP_SOURCE = "mcp"
UNPLACED = "not placed"  # a line that no branch can be, since its name has a space
_DERIVED_TITLE_WIDTH = 100
_MOST_WARNINGS = 5


class Unplaced(Frozen):
    """An MCP call whose worktree is not certain until a hook follows it, and calls `confirm`."""

    arguments: Json
    is_held: bool  # it may be any of several, so the note waits on a line that none of them sees


def build_draft(
    workspace: Workspace | None,
    title: str,
    narrative: str = "",
    *,
    kind: str = "discovery",
    facts: Texts | None = None,
    concepts: Texts | None = None,
    files: Texts | None = None,
    local: bool = False,
    source: str = "manual",
    folder: str | None = None,
) -> Draft:
    """`files` are relative to `folder`, or without one to the repository's root."""
    paths = []
    for path in values.strings("files", files):
        if workspace is None:
            raise InputError(f"{path} is in no repository that is set up; leave it out")
        paths.append(_relative(workspace, native(path), folder))
    return Draft(
        title=values.string("title", title),
        narrative=values.string("narrative", narrative),
        type=known_type(values.string("type", kind)),
        facts=tuple(values.strings("facts", facts)),
        concepts=values.words("concepts", concepts),
        files_modified=tuple(paths),
        local=bool(local),
        source=source,
    )


def _relative(workspace: Workspace, path: str, folder: str | None) -> str:
    """An absolute path in another of the repository's worktrees names the same file."""
    repo = workspace.repo
    tree = GitDir.around(path) if os.path.isabs(path) and "\0" not in path else None
    if tree and tree.common_dir == repo.common_dir and tree.root != repo.root:
        repo = Repository(tree.root, tree.git_dir, tree.common_dir)
    return repo.relative(path, folder or repo.root)


def title_from(narrative: str) -> str:
    # Redacted before it is cut, since half a secret is no longer recognised.
    first_line = redact(narrative[:MOST_CHARACTERS]).strip().partition("\n")[0]
    return one_line(first_line, _DERIVED_TITLE_WIDTH)


def missing_files(workspace: Workspace, memory: Memory) -> list[str]:
    """A warning for each of its paths that is not in the worktree."""
    repo = workspace.repo
    is_ours = memory.project_id in projects.family(workspace.store, workspace.project)
    if not ((is_ours or memory.personal) and repo.has_worktree):
        return []
    missing = []
    for path in memory.files_modified:
        if not os.path.lexists(os.path.join(repo.root, path)):
            missing.append(f"{path} does not exist here")
    if len(missing) > _MOST_WARNINGS:
        more = len(missing) - _MOST_WARNINGS + 1
        missing[_MOST_WARNINGS - 1 :] = [f"{more:,} more of its paths do not exist here"]
    return missing


def remember(
    workspace: Workspace,
    draft: Draft,
    *,
    supersedes: Ids | None = None,
    pin: bool = False,
    all_branches: bool = False,
    doubt: Unplaced | None = None,
) -> Memory:
    """Store a memory on the workspace's trunk or line. Wherever it is seen, it `supersedes` others.

    With `all_branches` it goes on the trunk, whichever branch is checked out.

    It has their files and concepts, unless it names its own. It is pinned if asked, or if it
    supersedes a pin. That is an agent's pin when the draft came through MCP or this process runs in
    an agent's shell, and otherwise the user's.
    """
    store = workspace.store
    maintenance.check_if_small(store)
    with store.transaction():
        earlier = _replaceable(store, draft, supersedes)
        for memory in earlier:
            if memory.personal:
                raise InputError(
                    f"{memory.ref} is a personal note for every project, so only another can "
                    "supersede it; pass --global"
                )
        draft = _inheriting(store, draft, earlier)
        if all_branches:
            ref = placement.record_for_all(workspace, draft)
        elif doubt:
            ref = _record_in_doubt(workspace, draft, doubt)
        else:
            ref = placement.record(workspace, draft)
        memory = _take_place(store, ref, earlier, workspace.author, pin=pin)
    # What this branch has done to its files would make it look stale on every other.
    if not all_branches or memory.branch == workspace.repo.branch():
        present.tie_note(workspace, memory)
    _follow_up(workspace, memory)
    return memory


def confirm(folder: str, arguments: Json, ref: Ref | None) -> None:
    """An MCP call of `remember` came from `folder`. If its note was filed elsewhere, move it."""
    with closing(Workspace.open(folder)) as workspace:
        store = workspace.store
        notes = unconfirmed_notes.of_clone(store, workspace.clone.id)
        if ref:
            notes = [note for note in notes if note.ref == ref]
        else:  # some clients show their hooks no reply
            notes = [note for note in notes if note.call == _digest_of(arguments)]
        if not notes:
            return
        is_astray = notes[0].root != workspace.repo.root
        with store.transaction():
            for memory in reading.get(store, [notes[0].ref] if is_astray else []):
                placement.record(workspace, replace(memory, commit=None), moved=memory.ref)
            unconfirmed_notes.remove(store, notes[0].ref)
        if is_astray:
            after_change(workspace)


def remember_personal(
    view: View, draft: Draft, *, supersedes: Ids | None = None, pin: bool = False
) -> Memory:
    """`remember`, for a note that every project sees and that is never synced."""
    store = view.store
    maintenance.check_if_small(store)
    with store.transaction():
        earlier = _replaceable(store, draft, supersedes)
        draft = replace(_inheriting(store, draft, earlier), author=view.user)
        ref = writing.add(store, draft, personal.place(store))
        memory = _take_place(store, ref, earlier, view.user, pin=pin)
    if view.workspace:
        _follow_up(view.workspace, memory)
    return memory


def near_duplicates(workspace: Workspace, memory: Memory) -> list[Memory]:
    """The memories in view that say much the same as one that has just been stored."""
    with only_a_warning(workspace.store.home, "it was not compared with other memories"):
        return similar.to(View.of(workspace), memory)
    return []


def _record_in_doubt(workspace: Workspace, draft: Draft, doubt: Unplaced) -> Ref:
    store = workspace.store
    if doubt.is_held:
        line = lines.imported(store, workspace.project, UNPLACED)
        draft = replace(draft, author=workspace.author)
        ref, root = writing.add(store, draft, workspace.place(line.name, line.id)), ""
    else:
        ref, root = placement.record(workspace, draft), workspace.repo.root
    unconfirmed_notes.add(store, UnconfirmedNote(ref, _digest_of(doubt.arguments), root))
    return ref


def _digest_of(arguments: Json) -> str:
    return tag(json.dumps(arguments, sort_keys=True))


def _replaceable(store: Store, draft: Draft, ids: Ids | None) -> list[Memory]:
    earlier = reading.require(store, values.refs(ids))
    if earlier and draft.type.lower() == SUMMARY:
        raise InputError("a summary cannot supersede a memory; choose another type")
    if _is_agents(draft):
        protect_rules(earlier)
    return earlier


def _is_agents(draft: Draft) -> bool:
    return draft.source == MCP_SOURCE or run_by_agent()


def _inheriting(store: Store, draft: Draft, earlier: Sequence[Memory]) -> Draft:
    concepts: list[str] = []
    modified: list[str] = []
    read: list[str] = []
    for memory in earlier:
        concepts += memory.concepts
        # These are the paths as they are now, after any rename.
        paths = dict.fromkeys(file.path for file in file_states.of_memories(store, [memory.ref]))
        modified += [path for path in memory.files_modified if path in paths]
        modified += [path for path in paths if path not in memory.files]
        read += [path for path in memory.files_read if path in paths]
    if not draft.files:
        draft = replace(draft, files_modified=tuple(modified), files_read=tuple(read))
    return replace(draft, concepts=draft.concepts or tuple(concepts))


def _take_place(
    store: Store, ref: Ref, earlier: Sequence[Memory], user: str | None, *, pin: bool
) -> Memory:
    """Retire the earlier memories, and take over their pin. Returns the new one."""
    if earlier:
        successions.add(store, [memory.ref for memory in earlier], ref.id)
    if pin or any(memory.pinned for memory in earlier):
        (memory,) = reading.get(store, [ref])
        mark_pinned(store, [memory], user, by_agent=_is_agents(memory))
    return reading.require(store, [ref])[0]


def _follow_up(workspace: Workspace, memory: Memory) -> None:
    after_change(workspace)
    if memory.pinned:
        with only_a_warning(workspace.store.home, "the pins were not measured"):
            warn_of_overflow(View.of(workspace))
