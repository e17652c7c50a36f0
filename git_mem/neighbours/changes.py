"""What each open branch and each worktree of a clone does to one file."""

import os
import re
import stat
import time
from collections.abc import Mapping, Sequence

from git_mem import files
from git_mem.adoption import live_lines
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.frozen import Frozen, replace
from git_mem.git import objects
from git_mem.git.history import oid_in
from git_mem.git.repository import Repository
from git_mem.neighbours.versions import MOST_BYTES, NO_FILE, FileVersions
from git_mem.store import checkpoints, open_work
from git_mem.store.database import Store
from git_mem.store.open_work import TipChange
from git_mem.text import storable
from git_mem.workspace import Workspace

STALE_SECONDS = 14 * 86_400  # work that nobody has touched for so long is not in progress
_SUBMODULE = "160000"
_MID_OPERATION = ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_START")


class FileChange(Frozen):
    name: str  # the branch's, or else the folder of a detached worktree
    before: str  # versions, as `FileVersions` takes them
    after: str
    tip: str
    committed: TipChange | None = None
    worktree: Repository | None = None  # for a change that is not committed
    at: float = 0  # when it was last worked on; for commits, `still_open` finds out
    subject: str = ""  # of the tip, likewise


def stale_before() -> float:
    return time.time() - STALE_SECONDS


def committed(workspace: Workspace, path: str) -> list[FileChange]:
    """The latest first. It starts no git, so some may yet fail `still_open`."""
    found = []
    for each in open_work.of_file(workspace.store, workspace.clone.id, path, stale_before()):
        if not (each.after.startswith(_SUBMODULE) or live_lines.is_long_lived(each.name)):
            found.append(
                FileChange(each.name, oid_in(each.before), oid_in(each.after), each.tip, each)
            )
    return found


def uncommitted(
    worktree: Repository, snapshot: RefSnapshot, path: str, versions: FileVersions
) -> FileChange | None:
    """From its HEAD to its file, which mostly are the same. None if that says nothing."""
    file = os.path.join(worktree.root, path)
    try:
        details = os.lstat(file)
        if not stat.S_ISREG(details.st_mode) or details.st_size > MOST_BYTES:
            return None
    except FileNotFoundError:
        details = None
    except OSError:
        return None
    if details is None and not _has_every_file(worktree):
        return None
    at = details.st_mtime if details else _last_change_around(file)
    if at < stale_before() or worktree.is_rebasing:
        return None
    branch = worktree.branch()
    tip = snapshot.tip(worktree, branch)
    if tip is None:
        return None
    after = versions.on_disk(files.content(file)) if details else NO_FILE
    name = branch or storable(os.path.basename(worktree.root))
    return FileChange(name, f"{tip}:{path}", after, tip, None, worktree, at)


def beyond(store: Store, change: FileChange, held: Mapping[int, int]) -> FileChange:
    """What of it is new to a reader, whose HEAD holds some lines up to some checkpoints."""
    own = change.committed
    if own is None or own.line_id not in held:
        return change
    if held[own.line_id] >= own.seq:
        return replace(change, before=change.after)
    entry = open_work.entry_at(store, own, held[own.line_id])
    return change if entry is None else replace(change, before=oid_in(entry))


def since(change: FileChange, fork: str | None) -> FileChange:
    """What of it came after one of its branch's commits."""
    if not (fork and change.committed):
        return change
    return replace(change, before=f"{fork}:{change.committed.path}")


def still_open(workspace: Workspace, changes: Sequence[FileChange]) -> list[FileChange]:
    """Less the branches that are stale, or were merged into another. Git is asked once."""
    store = workspace.store
    tips = list({change.tip for change in changes if change.committed})
    commits = dict(zip(tips, objects.contents(workspace.repo, tips), strict=True))
    line_ids = [change.committed.line_id for change in changes if change.committed]
    merged = live_lines.holding(store, line_ids, None) if line_ids else {}
    found = []
    for change in changes:
        own = change.committed
        if own is None:
            if not (change.worktree and is_mid_operation(change.worktree)):
                found.append(change)
            continue
        at, subject = _time_and_subject(commits[change.tip] or b"")
        if at < stale_before() or own.line_id in merged:
            continue
        if all(seq < own.seq for seq, _ in checkpoints.landings(store, own.line_id)):
            found.append(replace(change, at=at, subject=subject))
    return found


def is_mid_operation(worktree: Repository) -> bool:
    """In the midst of a merge or a squash, a worktree's files hold other people's changes."""
    return any(os.path.exists(os.path.join(worktree.git_dir, name)) for name in _MID_OPERATION)


def is_real(change: FileChange, path: str) -> bool:
    """Under a filter, such as git-crypt's, a file that nobody has touched differs from its blob."""
    if change.worktree is None:
        return True
    return bool(change.worktree.status("--untracked-files=all", "--", path))


def _time_and_subject(commit: bytes) -> tuple[int, str]:
    """The committer's time, since a branch that is amended or rebased is still being worked on."""
    header, _, message = commit.decode(errors="replace").partition("\n\n")
    made = re.search(r"(?m)^committer .* (\d{1,11}) \S+$", header)
    return int(made[1]) if made else 0, message.partition("\n")[0]


def _has_every_file(worktree: Repository) -> bool:
    folder = worktree.git_dir
    is_sparse = os.path.exists(os.path.join(folder, "info", "sparse-checkout"))
    return os.path.exists(os.path.join(folder, "index")) and not is_sparse


def _last_change_around(file: str) -> float:
    """For a file that is not there, when its nearest folder last changed."""
    while not os.path.isdir(file):
        file = os.path.dirname(file)
    return os.path.getmtime(file)
