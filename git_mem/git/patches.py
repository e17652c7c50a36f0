"""What commits do to lines of text, and where, whatever their indentation."""

from collections import Counter
from collections.abc import Collection, Iterable

from git_mem.frozen import Frozen
from git_mem.git.history import OFFLINE
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import Repository, nameable

# How many times each (path, stripped line) is added; less than zero for one that is removed.
Patch = Counter[tuple[str, str]]

_DIFF = ("--literal-pathspecs", "diff-tree", "-p", "-U0", "--no-renames", "--full-index")


class Passage(Frozen):
    """What replaces the old file's lines after `start`, up to `end`. An insertion has none."""

    file: str  # as a diff's header names it
    start: int
    end: int
    lines: Patch


def between(
    repo: Repository, pairs: Iterable[tuple[str, str]], paths: Collection[str]
) -> dict[tuple[str, str], list[Passage]]:
    """The hunks for each (old, new) commit, on at least `paths`. The commits must exist.

    A partial clone that lacks the content gives none.
    """
    found: dict[tuple[str, str], list[Passage]] = {pair: [] for pair in pairs}
    if not found:
        return {}
    asked = [*_DIFF, "--always", "--format=%x00", "--stdin", "--", *nameable(paths)]
    listing = "".join(f"{new} {old}\n" for old, new in found)
    try:
        output = repo.git(*asked, stdin=listing, env=OFFLINE)
    except NotFetchedError:
        return found
    for hunks, text in zip(found.values(), f"\n{output}".split("\n\0")[1:], strict=False):
        for section in text.split("\ndiff --git ")[1:]:
            hunks += _parse_file(section)
    return found


def total(hunks: Iterable[Passage]) -> Patch:
    """What they do together, wherever it is. A line that only moves does not count."""
    patch: Patch = Counter()
    for hunk in hunks:
        patch.update(hunk.lines)
    return patch


def _parse_file(section: str) -> list[Passage]:
    header, *hunks = section.split("\n@@ -")
    file, *details = header.split("\n")
    if hunks:
        return [_parse_hunk(file, text) for text in hunks]
    # A binary or empty file has no lines, so its blob stands for one.
    lines: Patch = Counter()
    for row in details:
        if row.startswith("index "):
            old, _, new = row.split()[1].partition("..")
            if old.strip("0"):
                lines[file, old] -= 1
            if new.strip("0"):
                lines[file, new] += 1
    return [Passage(file, 0, 0, lines)]


def _parse_hunk(file: str, text: str) -> Passage:
    heading, *rows = text.split("\n")
    lines: Patch = Counter()
    for row in rows:
        line = row[1:].strip()
        if line and row[0] == "+":
            lines[file, line] += 1
        elif line and row[0] == "-":
            lines[file, line] -= 1
    first, _, count = heading.partition(" ")[0].partition(",")
    length = int(count or 1)
    # Git numbers an insertion by the line before it.
    start = int(first) - 1 if length else int(first)
    return Passage(file, start, start + length, lines)
