"""Why code is as it is: from a line to its commit, and from there to the branch that made it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from git_mem.errors import GitError, InputError, NotFoundError, NotSetUpError
from git_mem.explain.origins import Origin, trace
from git_mem.git import blame, objects
from git_mem.git.blame import Blamed
from git_mem.git.repository import Repository
from git_mem.model import Filters, Memory, Ref
from git_mem.redact import redact
from git_mem.text import count, storable
from git_mem.view import View

_MOST_ORIGINS = 3
_SPAN = re.compile(r"(.+?):(-?\d{1,18})(?:[-,](\d{1,18})|:\d+)?:?", re.ASCII | re.DOTALL)

Span = tuple[int, int]


@dataclass(frozen=True)
class Explanation:
    path: str
    span: Span | None
    text: str | None  # of the first line asked about
    uncommitted: int  # how many of the lines
    origins: Sequence[Origin]  # the commits that wrote the most of them
    memories: Sequence[Memory]  # the file's others

    def as_json(self) -> dict[str, object]:
        first, last = self.span or (None, None)
        return {
            "path": self.path,
            "line": first,
            "last_line": last,
            "text": self.text,
            "uncommitted_lines": self.uncommitted,
            "origins": [origin.as_json() for origin in self.origins],
            "memories": [memory.as_json() for memory in self.memories],
        }


def why(view: View, target: str, *, start: str | None = None, limit: int = 20) -> Explanation:
    """Explain `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as typed in the folder `start`."""
    workspace = view.workspace
    if workspace is None:
        raise NotSetUpError("why needs a repository; run it inside one")
    start = start or os.getcwd()
    typed, span = _path_and_span(target, start)
    path = workspace.repo.relative(os.path.realpath(os.path.join(start, typed)))
    blamed = _blame(workspace.repo, path, span)
    written = Counter(line.commit for line in blamed if line.commit)
    origins: list[Origin] = []
    shown: set[Ref] = set()
    for commit, _ in written.most_common(_MOST_ORIGINS):
        origin = trace(workspace, [line for line in blamed if line.commit == commit], shown)
        origins.append(origin)
        shown.update(memory.ref for memory in origin.memories)
    about_file = _memories_about(view, path, limit + len(shown))
    others = [memory for memory in about_file if memory.ref not in shown]
    if not (blamed or others or os.path.lexists(os.path.join(workspace.repo.root, path))):
        raise NotFoundError(f"there is no file {path}, nor any memory of one; check the path")
    text = redact(blamed[0].text.strip()) if span else None
    return Explanation(path, span, text, len(blamed) - written.total(), origins, others[:limit])


def _path_and_span(target: str, start: str) -> tuple[str, Span | None]:
    if os.path.lexists(os.path.join(start, target)):
        return target, None
    match = _SPAN.fullmatch(target)
    if match:
        return match[1], (int(match[2]), int(match[3] or match[2]))
    path, _, rest = target.rpartition(":")
    if path and os.path.lexists(os.path.join(start, path)):
        raise InputError(f"{rest!r} is not a line number; write {path}:12 or {path}:12-20")
    return target, None


def _blame(repo: Repository, path: str, span: Span | None) -> list[Blamed]:
    file = os.path.join(repo.root, path)
    if not os.path.isfile(file):
        if span:
            raise NotFoundError(f"{path} is not a file here; leave out the line for its memories")
        return []
    with open(file, "rb") as opened:
        rows = opened.readlines()
    first, last = span or (1, len(rows))
    if span and not 1 <= first <= min(last, len(rows)):
        asked = f"line {first}" if first == last else f"lines {first}-{last}"
        raise InputError(f"{path} has {count(len(rows), 'line')}, so it has no {asked}")
    if not rows:
        return []
    last = min(last, len(rows))
    try:
        return blame.lines(repo, path, (first, last) if span else None)
    except GitError:
        # Git refuses to blame a file that is not committed yet.
        head = repo.resolve()
        if head and objects.entries(repo, head, [path]):
            raise
    return [
        Blamed(number, rows[number - 1].decode(errors="replace"), None, number, path)
        for number in range(first, last + 1)
    ]


def _memories_about(view: View, path: str, limit: int) -> list[Memory]:
    """What people and agents noted comes before commits, which `git log` can show."""
    files = (storable(path),)
    notes = view.recent(Filters(files=files, summaries=True, commits=False), limit)
    notes.sort(key=lambda memory: memory.stale)
    return list(dict.fromkeys([*notes, *view.recent(Filters(files=files), limit)]))
