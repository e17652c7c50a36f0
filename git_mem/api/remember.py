"""Adding a memory."""

import os

from git_mem.adoption import placement
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import mark_pinned, protect_rules, run_by_agent, warn_of_overflow
from git_mem.api.values import Ids, Texts
from git_mem.errors import InputError
from git_mem.model import SUMMARY, Draft, Memory, known_type
from git_mem.redact import redact
from git_mem.store import maintenance, projects, reading, writing
from git_mem.store.validation import MOST_CHARACTERS
from git_mem.text import one_line
from git_mem.view import View
from git_mem.workspace import Workspace

MCP_SOURCE = "mcp"
_DERIVED_TITLE_WIDTH = 100
_MOST_WARNINGS = 5


def build_draft(
    workspace: Workspace,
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
    repo = workspace.repo
    paths = [repo.relative(path, folder or repo.root) for path in values.strings("files", files)]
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


def title_from(narrative: str) -> str:
    # Redacted before it is cut, since half a secret is no longer recognised.
    first_line = redact(narrative[:MOST_CHARACTERS]).strip().partition("\n")[0]
    return one_line(first_line, _DERIVED_TITLE_WIDTH)


def missing_files(workspace: Workspace, memory: Memory) -> list[str]:
    """A warning for each path of this project's memory that is not in the worktree."""
    repo = workspace.repo
    is_ours = memory.project_id in projects.family(workspace.store, workspace.project)
    if not (is_ours and repo.has_worktree):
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
    workspace: Workspace, draft: Draft, *, supersedes: Ids | None = None, pin: bool = False
) -> Memory:
    """Store a memory on the workspace's trunk or line, retiring those that it supersedes.

    It is pinned if asked, or if it supersedes a pin. That is an agent's pin when the draft came
    through MCP or this process runs in an agent's shell, and otherwise the user's.
    """
    store = workspace.store
    maintenance.check_if_small(store)
    retired = values.refs(supersedes)
    earlier = reading.require(store, retired)
    if retired and draft.type.lower() == SUMMARY:
        raise InputError("a summary cannot supersede a memory; choose another type")
    by_agent = draft.source == MCP_SOURCE or run_by_agent()
    if by_agent:
        protect_rules(earlier)
    is_pinned = pin or any(memory.pinned for memory in earlier)
    with store.transaction():
        ref = placement.record(workspace, draft)
        writing.mark(store, retired, superseded_by=ref.id)
        if is_pinned:
            mark_pinned(store, reading.get(store, [ref]), workspace.author, by_agent=by_agent)
    after_change(workspace)
    if is_pinned:
        warn_of_overflow(View.of(workspace))
    return reading.require(store, [ref])[0]
