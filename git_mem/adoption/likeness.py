"""Is a trunk commit a branch's work, though edited on the way? Pure.

The thresholds were chosen on real squashes, and on real branches merged without their last commit.
"""

import re
from collections import Counter
from collections.abc import Sequence

from git_mem.git.history import Commit
from git_mem.git.patches import Patch

LISTED_SHARE = 0.3
CONTAINED_SHARE = 0.8
_NAMES_A_REQUEST = r"\s*\(#(\d+)\)$"
_NAMES_A_MERGE_REQUEST = r"(?m)^See merge request \S*!(\d+)$"


def share(work: Patch, taken: Patch) -> float:
    """The part of the added and removed lines of `work` that `taken` has too."""
    found = 0
    for line, times in work.items():
        if times * taken[line] > 0:
            found += min(abs(times), abs(taken[line]))
    return found / max(sum(map(abs, work.values())), 1)


def share_of_step(step: Patch, work: Patch, taken: Patch) -> float:
    """The part of one step towards `work` that shows in `taken`. What it took back must not."""
    found = 0
    for line, times in step.items():
        after = work[line]
        before = after - times
        if abs(taken[line] - after) < abs(taken[line] - before):
            found += abs(times)
    return found / max(sum(map(abs, step.values())), 1)


def only_takes_back(step: Patch, work: Patch) -> bool:
    """Whether all that a step does is to undo earlier steps, so that `work` has no trace of it."""
    changed = [line for line, times in step.items() if times]
    return bool(changed) and all(step[line] * work[line] <= 0 for line in changed)


def is_by(commit: Commit, own: Sequence[Commit]) -> bool:
    return any(commit.author == each.author or commit.email == each.email for each in own)


def lists(commit: Commit, own: Sequence[Commit]) -> bool:
    """Whether a squash's message names every one of these commits, and credits an author."""
    is_credited = any(f"<{each.email}>" in commit.message.lower() for each in own)
    if not (is_credited or is_by(commit, own)):
        return False
    subjects = Counter(each.subject.strip() for each in own)
    if len(own) == 1 and _title(commit) == _title(own[0]):
        return True
    items = Counter(row[2:].strip() for row in commit.message.split("\n") if row.startswith("* "))
    return subjects <= items


def copies(own: Sequence[Commit], among: Sequence[Commit]) -> list[Commit]:
    """A copy of each of `own`, as `am` and `rebase` make them; nothing if one is missing."""
    free: dict[tuple[str, int, str], list[Commit]] = {}
    for commit in among:
        free.setdefault(_signature(commit), []).append(commit)
    found = []
    for commit in reversed(own):
        matches = free.get(_signature(commit))
        if not matches:
            return []
        found.append(matches.pop())
    return found


def is_picked(commit: Commit, own: Sequence[Commit]) -> bool:
    """Whether it is a copy of one later commit alone. A squash may look like the first."""
    signatures = [_signature(each) for each in own]
    return _signature(commit) in signatures[1:] and _signature(commit) != signatures[0]


def request_named_by(commit: Commit) -> str | None:
    """The ref under which a hosting site keeps the pull or merge request that a commit names."""
    named = re.search(_NAMES_A_REQUEST, commit.subject)
    if named:
        return f"refs/pull/{named[1]}/head"
    named = re.search(_NAMES_A_MERGE_REQUEST, commit.message)
    if named:
        return f"refs/merge-requests/{named[1]}/head"
    return None


def _title(commit: Commit) -> str:
    return re.sub(_NAMES_A_REQUEST, "", commit.subject.strip())


def _signature(commit: Commit) -> tuple[str, int, str]:
    return commit.email, commit.time, commit.subject
