"""Following lines back through the commits that changed them.

Blame stops at any commit that touched a line. One that only wrapped, requoted or moved it does not
say why the line is there.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from git_mem.config import Settings
from git_mem.frozen import Frozen
from git_mem.git import blame, hunks
from git_mem.git.blame import Blamed
from git_mem.git.hunks import Hunk
from git_mem.git.repository import Repository

_MOST_STEPS = 8
_MOST_COMMITS = 4  # of those that wrote the lines asked about, how many are looked behind
_MOST_LINES = 500
_LEAST_LIKENESS = 0.5
_LEAST_MOVED_TOKENS = 3
# All that a formatter leaves alone: not spaces, quotation marks, commas, semicolons or brackets.
_TOKEN = re.compile(r"""\w+|[^\w\s"'`,;()\[\]{}\\]""")


class Source(Frozen):
    """Where a line was before the commit that it is blamed on."""

    path: str
    number: int
    is_same: bool  # the commit only reformatted or moved it


class LineHistory:
    def __init__(self, repo: Repository, settings: Settings) -> None:
        self._repo = repo
        self._settings = settings
        self._hunks: dict[str, list[Hunk]] = {}
        self.passed: list[str] = []  # the commits that only reformatted or moved a line

    def as_written(self, lines: Sequence[Blamed]) -> list[Blamed]:
        """Each line, blamed on the last commit that changed what it says."""
        found = list(lines)
        seen: set[str] = set()
        for _ in range(_MOST_STEPS * _MOST_COMMITS):
            written = Counter(line.commit for line in found if line.commit)
            unseen = [oid for oid, _ in written.most_common(_MOST_COMMITS) if oid not in seen]
            if not unseen:
                break
            seen.add(unseen[0])
            self._look_behind(unseen[0], found)
        return found

    def before(self, line: Blamed) -> list[Blamed]:
        """The earlier wordings of a line, newest first."""
        found: list[Blamed] = []
        while line.commit and len(found) < _MOST_STEPS:
            source = self._source(line.commit, line)
            if source is None:
                break
            line = self.as_written([self._blame(line.commit, [source])[source]])[0]
            found.append(line)
        return found

    def _look_behind(self, commit: str, lines: list[Blamed]) -> None:
        places = [place for place, line in enumerate(lines) if line.commit == commit]
        sources = {}
        for place in places[:_MOST_LINES]:
            source = self._source(commit, lines[place])
            if source and source.is_same:
                sources[place] = source
        if sources:
            self.passed.append(commit)
            earlier = self._blame(commit, list(sources.values()))
            for place, source in sources.items():
                lines[place] = earlier[source]

    def _blame(self, commit: str, sources: Sequence[Source]) -> dict[Source, Blamed]:
        found = {}
        for path in {source.path for source in sources}:
            here = [source for source in sources if source.path == path]
            spans = [(source.number, source.number) for source in here]
            lines = blame.lines(self._repo, self._settings, path, spans, revision=f"{commit}^")
            by_number = {line.number: line for line in lines}
            found.update({source: by_number[source.number] for source in here})
        return found

    def _source(self, commit: str, line: Blamed) -> Source | None:
        if commit not in self._hunks:
            self._hunks[commit] = hunks.of_commit(self._repo, commit)
        return source_of(self._hunks[commit], line.path_then, line.number_then)


def source_of(changes: Sequence[Hunk], path: str, number: int) -> Source | None:
    """What a commit made a line from; None if it is new. Pure."""
    hunk = next((each for each in changes if each.wrote(path, number)), None)
    if hunk is None:
        return None
    at = number - hunk.new_start
    tokens = _TOKEN.findall(hunk.added[at])
    return _rewrapped(hunk, at) or _moved(changes, tokens) or _reworded(hunk, tokens)


def _rewrapped(hunk: Hunk, at: int) -> Source | None:
    """Where the line begins in the old text, if it is there between the same neighbours."""
    old = [(token, row) for row, text in enumerate(hunk.removed) for token in _TOKEN.findall(text)]
    new = _TOKEN.findall(" ".join(hunk.added))
    start = len(_TOKEN.findall(" ".join(hunk.added[:at])))
    end = start + len(_TOKEN.findall(hunk.added[at]))
    if old and [token for token, _ in old] == new:
        return Source(hunk.old_path, hunk.old_start + old[min(start, len(old) - 1)][1], True)
    # One token on each side, so that a line which lost its end is not taken for half of a wrap.
    wanted = ["", *new, ""][start : end + 2]
    padded = ["", *(token for token, _ in old), ""]
    for place in range(len(old) if end > start else 0):
        if padded[place : place + len(wanted)] == wanted:
            return Source(hunk.old_path, hunk.old_start + old[place][1], True)
    return None


def _moved(changes: Sequence[Hunk], tokens: list[str]) -> Source | None:
    if len(tokens) < _LEAST_MOVED_TOKENS:
        return None
    longest = max(tokens, key=len)
    for hunk in changes:
        for row, text in enumerate(hunk.removed):
            if longest in text and _TOKEN.findall(text) == tokens:
                return Source(hunk.old_path, hunk.old_start + row, True)
    return None


def _reworded(hunk: Hunk, tokens: list[str]) -> Source | None:
    if not hunk.removed:
        return None
    likeness = [SequenceMatcher(None, tokens, _TOKEN.findall(t)).ratio() for t in hunk.removed]
    best = max(likeness)
    is_replacement = len(hunk.removed) == len(hunk.added) == 1
    if best < _LEAST_LIKENESS and not is_replacement:
        return None
    return Source(hunk.old_path, hunk.old_start + likeness.index(best), False)
