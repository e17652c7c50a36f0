"""What a commit put in place of what, line by line."""

import re

from git_mem.frozen import Frozen
from git_mem.git.blame import unquoted
from git_mem.git.repository import Repository

_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Hunk(Frozen):
    old_path: str
    old_start: int
    removed: list[str]
    new_path: str
    new_start: int
    added: list[str]

    def wrote(self, path: str, number: int) -> bool:
        return path == self.new_path and 0 <= number - self.new_start < len(self.added)


def of_commit(repo: Repository, commit: str) -> list[Hunk]:
    """None for a merge or a first commit, which have no one thing that they replace."""
    hunks: list[Hunk] = []
    patch = repo.git("diff-tree", "-p", "-U0", "-M", "--no-prefix", "--no-commit-id", commit, "--")
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        old_path = new_path = ""
        is_in_hunks = False
        for row in section.split("\n"):
            header = _HEADER.match(row)
            if header:
                is_in_hunks = True
                hunks.append(Hunk(old_path, int(header[1]), [], new_path, int(header[2]), []))
            elif is_in_hunks and row.startswith("-"):
                hunks[-1].removed.append(row[1:])
            elif is_in_hunks and row.startswith("+"):
                hunks[-1].added.append(row[1:])
            elif row.startswith("--- "):
                old_path = unquoted(row[4:].removesuffix("\t"))
            elif row.startswith("+++ "):
                new_path = unquoted(row[4:].removesuffix("\t"))
    return hunks
