"""Which commit wrote each line of a file, and which merge brought a commit in."""

from dataclasses import dataclass

from git_mem.git import gitpython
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
    asked = ["blame", "--line-porcelain", "-w", "-M", "-C"]
    asked += [f"-L{span[0]},{span[1]}"] if span else []
    output = gitpython.run(repo, *asked, *filter(None, [revision]), "--", path)
    found, headers = [], list[str]()
    for row in output.split("\n"):
        if not row.startswith("\t"):
            headers.append(row)
            continue
        oid, then, now = headers[0].split()[:3]
        name = _unquoted(headers[-1].removeprefix("filename "))
        found.append(Blamed(int(now), row[1:], oid if oid.strip("0") else None, int(then), name))
        headers = []
    return found


def merge_that_brought(repo: Repository, commit: str, tip: str) -> str | None:
    """The merge on `tip`'s first-parent history where `commit` joined it, if it came by one."""
    rows = repo.git("rev-list", "--parents", "--ancestry-path", f"{commit}..{tip}", "--")
    first_parents = {row.split()[0]: row.split()[1] for row in rows.splitlines()}
    child, oid = None, tip
    while oid in first_parents:
        child, oid = oid, first_parents[oid]
    return None if oid == commit else child


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode().decode("unicode_escape")
    return escaped.encode("latin-1").decode(errors="backslashreplace")
