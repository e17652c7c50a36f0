"""What commits do to lines of text, whatever their order and indentation."""

from collections import Counter
from collections.abc import Collection, Iterable

from git_mem.git.history import OFFLINE
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import Repository

# How many times each (path, stripped line) is added; less than zero for one that is removed.
Patch = Counter[tuple[str, str]]

_MOST_NAMED_PATHS = 200
_DIFF = ("--literal-pathspecs", "diff-tree", "-p", "-U0", "--no-renames", "--full-index")


def between(
    repo: Repository, pairs: Iterable[tuple[str, str]], paths: Collection[str]
) -> dict[tuple[str, str], Patch]:
    """The patch for each (old, new) commit, on at least `paths`. The commits must exist.

    A partial clone that lacks the content gives empty patches.
    """
    patches: dict[tuple[str, str], Patch] = {pair: Counter() for pair in pairs}
    if not patches:
        return {}
    asked = [*_DIFF, "--always", "--format=%x00", "--stdin", "--"]
    if len(paths) <= _MOST_NAMED_PATHS and not any("\\x" in path for path in paths):
        asked += paths
    listing = "".join(f"{new} {old}\n" for old, new in patches)
    try:
        output = repo.git(*asked, stdin=listing, env=OFFLINE)
    except NotFetchedError:
        return patches
    for patch, text in zip(patches.values(), f"\n{output}".split("\n\0")[1:], strict=False):
        for section in text.split("\ndiff --git ")[1:]:
            _count(section, patch)
    return patches


def _count(section: str, patch: Patch) -> None:
    header, _, hunks = section.partition("\n@@")
    path, *details = header.split("\n")
    for row in hunks.split("\n"):
        line = row[1:].strip()
        if line and row[0] == "+":
            patch[path, line] += 1
        elif line and row[0] == "-":
            patch[path, line] -= 1
    if hunks:
        return
    # A binary or empty file has no lines, so its blob stands for one.
    for row in details:
        if row.startswith("index "):
            old, _, new = row.split()[1].partition("..")
            if old.strip("0"):
                patch[path, old] -= 1
            if new.strip("0"):
                patch[path, new] += 1
