"""Which commit wrote each line of a file, and which merge brought a commit in."""

import os
from collections.abc import Sequence

from git_mem.config import Settings
from git_mem.frozen import Frozen
from git_mem.git.process import NO_FETCH, GitTimeoutError, decode
from git_mem.git.repository import Repository

_MOST_RANGES = 1000
_REFORMATTINGS = ".git-blame-ignore-revs"


class Blamed(Frozen):
    number: int
    text: str
    commit: str | None  # None if it is not committed
    number_then: int  # where it was in that commit
    path_then: str


class Author(Frozen):
    """The commit that wrote some lines."""

    commit: str
    parent: str  # empty if it made the file
    time: int
    subject: str


def lines(
    repo: Repository,
    settings: Settings,
    path: str,
    spans: Sequence[tuple[int, int]] = (),
    revision: str | None = None,
) -> list[Blamed]:
    """Blame a file as the worktree, or `revision`, has it. Reindenting or moving is not writing."""
    arguments = ["blame", "--line-porcelain", "-w", "-M", "-C", *_ignoring(repo, settings)]
    arguments += _ranges(spans)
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
        path_then = unquoted(headers[-1].removeprefix("filename "))
        found.append(Blamed(int(number), row[1:], commit, int(number_then), path_then))
        headers = []
    if len(spans) <= _MOST_RANGES:
        return found
    wanted = {number for first, last in spans for number in range(first, last + 1)}
    return [line for line in found if line.number in wanted]


def _ranges(spans: Sequence[tuple[int, int]]) -> list[str]:
    """If there are too many for a command line, one that covers them all."""
    if len(spans) > _MOST_RANGES:
        spans = [(min(spans)[0], max(last for _, last in spans))]
    return [f"-L{first},{last}" for first, last in spans]


def _ignoring(repo: Repository, settings: Settings) -> list[str]:
    """Git dies on a missing file of commits to ignore, which a global setting often names."""
    options = ["--no-ignore-revs-file"]
    for name in (*settings.git.get("blame.ignorerevsfile", ()), _REFORMATTINGS):
        file = os.path.join(repo.root, os.path.expanduser(name))
        if os.path.isfile(file):
            options.append(f"--ignore-revs-file={file}")
    return options


def authors(
    repo: Repository, path: str, spans: Sequence[tuple[int, int]], since: str, seconds: float
) -> dict[int, Author]:
    """Blame for a hook: the commit of each line of HEAD's version, if it is not before `since`.

    Git finds the latest commits first, so what it has found when the `seconds` are up is kept.
    """
    arguments = ["blame", "--incremental", "--root", "-w", f"--since={since}"]
    arguments += _ranges(spans)
    if os.path.isfile(os.path.join(repo.root, _REFORMATTINGS)):
        arguments.append(f"--ignore-revs-file={_REFORMATTINGS}")
    try:
        output = repo.with_timeout(seconds).raw(*arguments, "HEAD", "--", path, env=NO_FETCH)
    except GitTimeoutError as error:
        output = error.stdout
    found = {}
    known: dict[str, Author | None] = {}
    entry: list[str] = []
    for row in decode(output).split("\n"):
        entry.append(row)
        if not row.startswith("filename "):
            continue
        commit, _, first, count = entry[0].split()
        if commit not in known:  # only a commit's first entry describes it
            known[commit] = _author(commit, entry[1:])
        author = known[commit]
        if author:
            found.update(dict.fromkeys(range(int(first), int(first) + int(count)), author))
        entry = []
    return found


def _author(commit: str, rows: list[str]) -> Author | None:
    """None for a commit at the edge of the history that was searched."""
    headers = {}
    for row in rows:
        name, _, value = row.partition(" ")
        headers[name] = value
    if "boundary" in headers:
        return None
    parent = headers.get("previous", "").partition(" ")[0]
    return Author(commit, parent, int(headers["author-time"]), headers["summary"])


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


def unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    escaped = name[1:-1].encode().decode("unicode_escape")
    return escaped.encode("latin-1").decode(errors="backslashreplace")
