"""Following a commit back through a squash, a rebase or a merge, to the work behind it."""

from collections.abc import Collection, Sequence

from git_mem.adoption import commit_drafts
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.errors import GitError
from git_mem.frozen import Frozen, replace
from git_mem.git import blame, history
from git_mem.git.blame import Blamed
from git_mem.git.repository import Repository
from git_mem.model import COMMIT_SOURCE, Adoption, Draft, Memory, Ref
from git_mem.store import commits, lines, reading, reports
from git_mem.store.validation import fingerprints, validate
from git_mem.workspace import Workspace

_EXPLAINING_TYPES = ("decision", "bugfix")


class Branch(Frozen):
    name: str
    adoption: Adoption | None  # None if it has not landed
    notes: Sequence[Memory]  # decisions and fixes first
    commits: Sequence[Memory]  # the one that wrote the line first, then those on its file
    wrote_it: Ref | None  # the original commit, where a squash hides it and git still has it

    def as_json(self) -> dict[str, object]:
        commit_records = [
            memory.as_json() | {"wrote_it": memory.ref == self.wrote_it} for memory in self.commits
        ]
        return {
            "branch": self.name,
            "adoption": self.adoption.as_json() if self.adoption else None,
            "memories": [memory.as_json() for memory in self.notes],
            "commits": commit_records,
        }


class Origin(Frozen):
    commit: Draft
    lines: int  # how many of those asked about it wrote
    merge: Draft | None  # the merge commit that brought it in
    branches: Sequence[Branch]
    commit_memories: Sequence[Memory]  # those made from this commit, or from a copy of it

    @property
    def memories(self) -> list[Memory]:
        memories = list(self.commit_memories)
        for branch in self.branches:
            memories += [*branch.notes, *branch.commits]
        return memories

    def as_json(self) -> dict[str, object]:
        return {
            **commit_json(self.commit),
            "lines": self.lines,
            "merge": commit_json(self.merge) if self.merge else None,
            "branches": [branch.as_json() for branch in self.branches],
        }


def trace(workspace: Workspace, written: Sequence[Blamed], shown: Collection[Ref]) -> Origin:
    """Where the lines `written` by one commit came from. Memories in `shown` are not repeated."""
    store, project = workspace.store, workspace.project
    oid = written[0].commit or ""
    draft = draft_of(workspace.repo, oid)
    alike = commits.like(store, project, [oid], fingerprints(draft))
    refs = [found.ref for found in alike if found.commit == oid or found.line_id]
    commit_memories = reading.get(store, refs)

    # For each line: its tip when it was merged, and the commit that its memories were adopted at.
    merged: dict[int, tuple[str | None, str | None]] = {}
    for memory in commit_memories:
        if memory.line_id:
            merged[memory.line_id] = (None, _adopted_at(memory))
    for line_id, tip in reports.tips_taken_by(store, project, oid).items():
        merged.setdefault(line_id, (tip, oid))

    repeats = {*shown, *(memory.ref for memory in commit_memories)}
    branches = [
        _branch(workspace, line_id, tip, landing, written[0], repeats)
        for line_id, (tip, landing) in merged.items()
    ]
    if any(branch.commits and branch.adoption for branch in branches):
        draft = replace(draft, narrative=_without_squashed_log(draft.narrative))
    return Origin(draft, len(written), _merge(workspace, oid), branches, commit_memories)


def _merge(workspace: Workspace, oid: str) -> Draft | None:
    """The merge into the trunk. One of the trunk into a branch explains nothing."""
    repo = workspace.repo
    for tip in RefSnapshot.of(repo, workspace.settings, repo.refs()).trunk_tips:
        if history.is_ancestor(repo, oid, [tip]):
            merge = blame.merge_that_brought(repo, oid, tip)
            return draft_of(repo, merge) if merge else None
    return None


def _branch(
    workspace: Workspace,
    line_id: int,
    tip: str | None,
    landing: str | None,
    blamed: Blamed,
    repeats: Collection[Ref],
) -> Branch:
    every = reports.made_on(workspace.store, line_id)
    # A long-lived branch lands again and again, and only one of those times is in question.
    landed = [memory for memory in every if _adopted_at(memory) == landing] or every
    original = _original_commit(workspace, tip, blamed) if tip else None
    notes = []
    commit_memories = []
    for memory in landed:
        if memory.ref in repeats:
            continue
        if memory.source == COMMIT_SOURCE:
            commit_memories.append(memory)
        else:
            notes.append(memory)
    path = blamed.path_then
    return Branch(
        name=lines.get(workspace.store, line_id).name,
        adoption=next((memory.adoption for memory in landed if memory.adoption), None),
        notes=sorted(notes, key=lambda m: (m.type not in _EXPLAINING_TYPES, path not in m.files)),
        commits=sorted(commit_memories, key=lambda m: (m.commit != original, path not in m.files)),
        wrote_it=next(
            (memory.ref for memory in commit_memories if memory.commit == original), None
        ),
    )


def _original_commit(workspace: Workspace, tip: str, blamed: Blamed) -> str | None:
    """Blame the same line as the branch had it, unless git has pruned the branch's commits."""
    try:
        on_branch = blame.lines(workspace.repo, workspace.settings, blamed.path_then, revision=tip)
    except GitError:
        return None
    same = [other for other in on_branch if other.text.split() == blamed.text.split()]
    if not same:
        return None
    return min(same, key=lambda other: abs(other.number - blamed.number_then)).commit


def _adopted_at(memory: Memory) -> str | None:
    return memory.adoption.commit if memory.adoption else None


def draft_of(repo: Repository, oid: str) -> Draft:
    (commit,) = history.commits(repo, [oid], limit=1)
    return validate(commit_drafts.draft(commit))


def _without_squashed_log(narrative: str) -> str:
    """Git's default message for a squash only repeats the commits that are shown beside it."""
    if narrative.startswith("commit ") and "\nAuthor: " in narrative:
        return ""
    return narrative


def commit_json(draft: Draft) -> dict[str, object]:
    return {
        "commit": draft.commit,
        "title": draft.title,
        "narrative": draft.narrative,
        "author": draft.author,
        "created_at": draft.created_at,
    }
