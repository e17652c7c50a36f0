"""Why code is as it is: from a line to its commit, and from there to the branch that made it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from git_mem.api import targets
from git_mem.api.targets import Span
from git_mem.errors import GitError, NotFoundError, NotSetUpError
from git_mem.explain.origins import Origin, trace
from git_mem.git import blame, objects
from git_mem.git.blame import Blamed
from git_mem.git.repository import Repository
from git_mem.model import Filters, Memory, Ref
from git_mem.redact import redact
from git_mem.text import storable
from git_mem.view import View

_MOST_ORIGINS = 3


@dataclass(frozen=True)
class Explanation:
    path: str
    span: Span | None
    text: str | None  # of the first line asked about
    uncommitted: int  # how many of the lines
    origins: Sequence[Origin]  # the commits that wrote the most of them
    memories: Sequence[Memory]  # the file's others
    dead_ends: frozenset[Ref]  # those of them that were tried, and never merged

    def as_json(self) -> dict[str, object]:
        first, last = self.span or (None, None)
        return {
            "path": self.path,
            "line": first,
            "last_line": last,
            "text": self.text,
            "uncommitted_lines": self.uncommitted,
            "origins": [origin.as_json() for origin in self.origins],
            "memories": [
                m.as_json() | {"dead_end": m.ref in self.dead_ends} for m in self.memories
            ],
        }


def why(view: View, target: str, *, start: str | None = None, limit: int = 20) -> Explanation:
    """Explain `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as typed in the folder `start`."""
    workspace = view.workspace
    if workspace is None:
        raise NotSetUpError("why needs a repository; run it inside one")
    path, span = targets.parse(workspace.repo, target, start or os.getcwd())
    view = view.with_dead_ends()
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
    uncommitted = len(blamed) - written.total()
    dead_ends = view.dead_ends_among(others)
    return Explanation(path, span, text, uncommitted, origins, others[:limit], dead_ends)


def _blame(repo: Repository, path: str, span: Span | None) -> list[Blamed]:
    file = os.path.join(repo.root, path)
    if not os.path.isfile(file):
        return []
    with open(file, "rb") as opened:
        rows = opened.readlines()
    first, last = span or (1, len(rows))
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
