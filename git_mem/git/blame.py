"""Which commit wrote each line of a file, and which merge brought a commit in."""

from dataclasses import dataclass

from git_mem.git.repository import Repository


@dataclass(frozen=True)
class Blamed:
    number: int
    text: str
    commit: str | None  # None if it is not committed
    number_then: int  # where it was in that commit
    path_then: str


def lines(
    repo: Repository, path: str, span: tuple[int, int] | None = None, revision: str | None = None
) -> list[Blamed]:
    """Blame a file as the worktree, or `revision`, has it. Reindenting or moving is not writing."""
    arguments = ["blame", "--line-porcelain", "-w", "-M", "-C"]
    if span:
        arguments.append(f"-L{span[0]},{span[1]}")
    if revision:
        arguments.append(revision)
    found = []
    headers = []
    for row in repo.git(*arguments, "--", path).split("\n"):
        if not row.startswith("\t"):
            headers.append(row)
            continue
        oid, number_then, number = headers[0].split()[:3]
        commit = oid if oid.strip("0") else None
        path_then = _unquoted(headers[-1].removeprefix("filename "))
        found.append(Blamed(int(number), row[1:], commit, int(number_then), path_then))
        headers = []
    return found


def merge_that_brought(repo: Repository, commit: str, tip: str) -> str | None:
    """The merge on `tip`'s first-parent history where `commit` joined it, if it came by one."""
    rows = repo.git("rev-list", "--parents", "--ancestry-path", f"{commit}..{tip}", "--")
    first_parents = {row.split()[0]: row.split()[1] for row in rows.splitlines()}
    child = None
    oid = tip
    while oid in first_parents:
        child = oid
        oid = first_parents[oid]
    return None if oid == commit else child


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode().decode("unicode_escape")
    return escaped.encode("latin-1").decode(errors="backslashreplace")
