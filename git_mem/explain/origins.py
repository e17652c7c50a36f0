"""Following a commit back through a squash, a rebase or a merge, to the work behind it."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from git_mem.adoption import commit_drafts
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.errors import GitError
from git_mem.git import blame, history
from git_mem.git.blame import Blamed
from git_mem.git.repository import Repository
from git_mem.model import COMMIT_SOURCE, Adoption, Draft, Memory, Ref
from git_mem.store import commits, lines, reading, reports
from git_mem.store.validation import fingerprint, validate
from git_mem.workspace import Workspace

_TELLS_WHY = ("decision", "bugfix")


@dataclass(frozen=True)
class Branch:
    name: str
    adoption: Adoption | None  # None if it has not landed
    notes: Sequence[Memory]  # decisions and fixes first
    commits: Sequence[Memory]  # the one that wrote the line first, then those on its file
    wrote_it: Ref | None  # the original commit, where a squash hides it and git still has it

    def as_json(self) -> dict[str, object]:
        return {
            "branch": self.name,
            "adoption": self.adoption and asdict(self.adoption),
            "memories": [memory.as_json() for memory in self.notes],
            "commits": [m.as_json() | {"wrote_it": m.ref == self.wrote_it} for m in self.commits],
        }


@dataclass(frozen=True)
class Origin:
    commit: Draft
    lines: int  # how many of those asked about it wrote
    merge: Draft | None  # the merge commit that brought it in
    branches: Sequence[Branch]
    mirrors: Sequence[Memory]  # the commit's own memory

    @property
    def memories(self) -> list[Memory]:
        return [*self.mirrors, *(m for b in self.branches for m in (*b.notes, *b.commits))]

    def as_json(self) -> dict[str, object]:
        return {
            **_commit_json(self.commit),
            "lines": self.lines,
            "merge": self.merge and _commit_json(self.merge),
            "branches": [branch.as_json() for branch in self.branches],
        }


def trace(workspace: Workspace, written: Sequence[Blamed], told: Collection[Ref] = ()) -> Origin:
    """Where the lines `written` by one commit came from. Memories in `told` are not repeated."""
    store, project, repo = workspace.store, workspace.project, workspace.repo
    oid = written[0].commit or ""
    draft = _draft(repo, oid)
    found = commits.like(store, project, [oid], [fingerprint(draft)])
    mirrors = reading.get(store, [m.ref for m in found if m.commit == oid or m.line_id])

    # For each line: its tip as it was taken, and the commit that its memories were adopted at.
    taken: dict[int, tuple[str | None, str | None]] = {
        memory.line_id: (None, _adopted_at(memory)) for memory in mirrors if memory.line_id
    }
    for line_id, tip in reports.tips_taken_by(store, project, oid).items():
        taken.setdefault(line_id, (tip, oid))
    repeats = {*told, *(memory.ref for memory in mirrors)}
    branches = [
        _branch(workspace, line_id, tip, landing, written[0], repeats)
        for line_id, (tip, landing) in taken.items()
    ]
    if any(branch.commits and branch.adoption for branch in branches):
        draft = replace(draft, narrative=_without_squashed_log(draft.narrative))
    return Origin(draft, len(written), _merge(workspace, oid), branches, mirrors)


def _merge(workspace: Workspace, oid: str) -> Draft | None:
    """The merge into the trunk. One of the trunk into a branch explains nothing."""
    repo = workspace.repo
    tips = RefSnapshot.of(repo, workspace.settings, repo.refs()).trunk_tips
    holder = next((tip for tip in tips if history.is_ancestor(repo, oid, [tip])), None)
    merge = holder and blame.merge_that_brought(repo, oid, holder)
    return _draft(repo, merge) if merge else None


def _branch(
    workspace: Workspace,
    line_id: int,
    tip: str | None,
    landing: str | None,
    line: Blamed,
    repeats: Collection[Ref],
) -> Branch:
    every = reports.made_on(workspace.store, line_id)
    # A long-lived branch lands again and again, and only one of those times is in question.
    landed = [m for m in every if _adopted_at(m) == landing] or every
    original = tip and _original(workspace.repo, tip, line)
    shown = [memory for memory in landed if memory.ref not in repeats]
    made = [memory for memory in shown if memory.source == COMMIT_SOURCE]
    notes = [memory for memory in shown if memory.source != COMMIT_SOURCE]
    path = line.path_then
    return Branch(
        name=lines.get(workspace.store, line_id).name,
        adoption=next((memory.adoption for memory in landed if memory.adoption), None),
        notes=sorted(notes, key=lambda m: (m.type not in _TELLS_WHY, path not in m.files)),
        commits=sorted(made, key=lambda m: (m.commit != original, path not in m.files)),
        wrote_it=next((memory.ref for memory in made if memory.commit == original), None),
    )


def _original(repo: Repository, tip: str, line: Blamed) -> str | None:
    """Blame the same line as the branch had it, unless git has pruned the branch's commits."""
    try:
        there = blame.lines(repo, line.path_then, revision=tip)
    except GitError:
        return None
    same = [other for other in there if other.text.split() == line.text.split()]
    nearest = min(same, key=lambda other: abs(other.number - line.number_then), default=None)
    return nearest.commit if nearest else None


def _adopted_at(memory: Memory) -> str | None:
    return memory.adoption.commit if memory.adoption else None


def _draft(repo: Repository, oid: str) -> Draft:
    (commit,) = history.commits(repo, [oid], limit=1)
    return validate(commit_drafts.draft(commit))


def _without_squashed_log(narrative: str) -> str:
    """Git's default message for a squash only repeats the commits that are shown beside it."""
    return "" if narrative.startswith("commit ") and "\nAuthor: " in narrative else narrative


def _commit_json(draft: Draft) -> dict[str, object]:
    return {n: getattr(draft, n) for n in ("commit", "title", "narrative", "author", "created_at")}
