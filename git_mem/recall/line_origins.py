"""The memories behind edited lines: their commits', and through a squash, their branch's."""

import os
import time
from collections.abc import Sequence

from git_mem import files
from git_mem.capture.in_hook.replacements import Replacement
from git_mem.git import blame, objects
from git_mem.git.blame import Author
from git_mem.recall import edited_lines
from git_mem.store import recall_queries
from git_mem.workspace import Workspace

_NEAR_LINES = 10
_MOST_PLACES = 200
_MOST_COMMITS = 8
_SECONDS_TO_CHOOSE = 0.05  # kept back from blame, for the work that follows it


def distances(
    workspace: Workspace, path: str, replacements: Sequence[Replacement], deadline: float
) -> dict[int, list[float]]:
    """For each memory's key, how many lines from the edit each line behind it is."""
    repo = workspace.repo
    (committed,) = objects.contents(repo, [f"HEAD:{path}"])
    if not committed:
        return {}
    text = committed.decode(errors="replace")
    current = files.content(os.path.join(repo.root, path)).decode(errors="replace")
    places = edited_lines.places(text, current, replacements)[:_MOST_PLACES]
    if not places:
        return {}
    last_line = len(text.removesuffix("\n").split("\n"))
    # Older commits have no memories, and walking back to them is most of what blame costs.
    since = recall_queries.oldest_time(workspace.store, workspace.project)
    spans = _spans(places, last_line)
    seconds = deadline - time.monotonic() - _SECONDS_TO_CHOOSE
    authors = blame.authors(repo, path, spans, since, seconds)
    by_commit: dict[Author, list[float]] = {}
    for number, author in authors.items():
        by_commit.setdefault(author, []).append(min(abs(number - place) for place in places))
    nearest = sorted(by_commit, key=lambda each: (min(by_commit[each]), -len(by_commit[each])))
    found: dict[int, list[float]] = {}
    for author in nearest[:_MOST_COMMITS]:
        for key in recall_queries.behind_commit(workspace.store, workspace.project, author, path):
            found.setdefault(key, []).extend(by_commit[author])
    return found


def _spans(places: Sequence[float], last_line: int) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for place in places:
        first = max(min(int(place), last_line) - _NEAR_LINES, 1)
        last = min(int(place) + _NEAR_LINES, last_line)
        if spans and first <= spans[-1][1]:
            first = spans.pop()[0]
        spans.append((first, last))
    return spans
