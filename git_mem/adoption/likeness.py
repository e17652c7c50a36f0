"""Is a trunk commit a branch's work, though edited on the way? Pure.

The thresholds were chosen on real squashes, and on real branches merged without their last commit.
"""

from collections import Counter
from collections.abc import Sequence

from git_mem.git import hosts
from git_mem.git.history import Commit
from git_mem.git.patches import Passage, Patch, total

LISTED_SHARE = 0.3
CONTAINED_SHARE = 0.8
_TRACE_SHARE = 0.2
_UNMISTAKABLE_LINES = 20


def share(work: Patch, taken: Patch) -> float:
    """The part of the added and removed lines of `work` that `taken` has too."""
    return _size(common(work, taken)) / max(_size(work), 1)


def common(one: Patch, other: Patch) -> Patch:
    """The lines that both add, and those that both remove."""
    both: Patch = Counter()
    for line, times in one.items():
        if times * other[line] > 0:
            both[line] = min(times, other[line], key=abs)
    return both


def in_place(work: Sequence[Passage], other: Sequence[Passage]) -> Patch:
    """The lines of `work` that `other` changes at the same place. Both start from one commit.

    A few lines are often written twice, and only their place tells that they are the same change.
    """
    by_file = _by_file(other)
    found: Patch = Counter()
    for hunk in work:
        length = max((+hunk.lines).total(), (-hunk.lines).total())
        near = by_file.get(hunk.file, [])
        # A long passage is itself wherever a reviewer has moved it.
        if length < _UNMISTAKABLE_LINES:
            # Git may slide an edited hunk along lines that repeat, by less than its length.
            near = _touching(hunk, near, slack=max(length - 1, 0))
        found.update(common(hunk.lines, total(near)))
    return common(total(work), found)


def is_no_coincidence(work: Patch, kept: Patch) -> bool:
    """Whether so much of `work` is in its place that the rest can only have been moved."""
    return _size(common(work, kept)) >= _UNMISTAKABLE_LINES


def does_the_same(work: Sequence[Passage], other: Sequence[Passage]) -> bool:
    """Whether `other` makes nearly all the changes of `work`, if that has any, in their places."""
    return _size(in_place(work, other)) >= CONTAINED_SHARE * _size(total(work))


def has_a_trace(work: Sequence[Passage], other: Sequence[Passage]) -> bool:
    """Whether `other` has more of `work` than chance would give it, wherever in its files."""
    whole = total(work)
    # Two attempts at one thing remove the same lines, so what they add tells them apart.
    return share(+whole or whole, total(other)) > _TRACE_SHARE


def rewrites(work: Sequence[Passage], before: Sequence[Passage], after: Sequence[Passage]) -> bool:
    """Whether a step from `before` to `after` changes the places of half of `work`, in any way."""
    old, new = _by_file(before), _by_file(after)
    changed = 0
    for hunk in work:
        if _touching(hunk, old.get(hunk.file, [])) != _touching(hunk, new.get(hunk.file, [])):
            changed += _size(hunk.lines)
    return 2 * changed >= max(sum(_size(hunk.lines) for hunk in work), 1)


def less_the_misplaced(taken: Patch, work: Patch, placed: Patch) -> Patch:
    """`taken`, without what it shares with `work` only by changing some other place."""
    shared = common(work, taken)
    kept = taken.copy()
    kept.subtract(shared)
    kept.update(common(shared, placed))
    return kept


def is_closer(rival: Patch, work: Patch, taken: Patch) -> bool:
    """Whether `rival` does much of what `work` does, and is more like `taken`."""
    is_alike = share(work, rival) >= LISTED_SHARE
    return is_alike and _distance(rival, taken) < _distance(work, taken)


def share_of_step(step: Patch, work: Patch, taken: Patch) -> float:
    """The part of one step towards `work` that shows in `taken`. What it took back must not."""
    found = 0
    for line, times in step.items():
        after = work[line]
        before = after - times
        if abs(taken[line] - after) < abs(taken[line] - before):
            found += abs(times)
    return found / max(_size(step), 1)


def takes_back(step: Patch, work: Patch) -> bool:
    """Whether a step undoes earlier ones, so that `work` has hardly a trace of it.

    Some trace there may be by chance, since lines such as a closing bracket are everywhere.
    """
    return _size(step) > 0 and share(step, work) <= _TRACE_SHARE


def is_by(commit: Commit, own: Sequence[Commit]) -> bool:
    return any(commit.author == each.author or commit.email == each.email for each in own)


def lists(commit: Commit, own: Sequence[Commit]) -> bool:
    """Whether a squash's message names every one of these commits, and credits an author."""
    is_credited = any(f"<{each.email}>" in commit.message.lower() for each in own)
    if not (is_credited or is_by(commit, own)):
        return False
    subjects = Counter(each.subject.strip() for each in own)
    if len(own) == 1 and hosts.bare_title(commit.subject) == hosts.bare_title(own[0].subject):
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


def _by_file(hunks: Sequence[Passage]) -> dict[str, list[Passage]]:
    by_file: dict[str, list[Passage]] = {}
    for hunk in hunks:
        by_file.setdefault(hunk.file, []).append(hunk)
    return by_file


def _touching(hunk: Passage, others: Sequence[Passage], slack: int = 0) -> list[Passage]:
    start, end = hunk.start - slack, hunk.end + slack
    return [each for each in others if each.start <= end and start <= each.end]


def _size(patch: Patch) -> int:
    return sum(map(abs, patch.values()))


def _distance(one: Patch, other: Patch) -> int:
    return _size(one) + _size(other) - 2 * _size(common(one, other))


def _signature(commit: Commit) -> tuple[str, int, str]:
    return commit.email, commit.time, commit.subject
