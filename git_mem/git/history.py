"""Reading commits, and what each changed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from git_mem.frozen import Frozen, replace
from git_mem.git.process import NO_FETCH, BadRevisionError, NotFetchedError
from git_mem.git.repository import HEADS, Repository

# A path's tree entry ("mode oid") before and after; empty where the path does not exist.
Changes = dict[str, tuple[str, str]]

# Git that is too old to know NO_FETCH still obeys a list of no protocols.
OFFLINE = NO_FETCH | {"GIT_ALLOW_PROTOCOL": ""}

_FORMAT = "%x01%H%x00%P%x00%T%x00%an%x00%ae%x00%at%x00%ct%x00%B"
_MOST_NAMED_COMMITS = 400  # that fit a command line on Windows
# Users' settings must not change what is parsed here.
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=none")
_LOG = ("-c", "log.showSignature=false", "log", "--root", "--encoding=UTF-8", "--no-color")


class Commit(Frozen):
    oid: str
    parents: tuple[str, ...]
    tree: str
    author: str
    time: int  # when it was authored, which amend and rebase keep
    message: str
    changes: Changes  # against the first parent
    email: str = ""  # the author's, in lower case
    committed: int = 0

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def oid_in(entry: str) -> str:
    """Of a tree entry; empty where there is none."""
    return entry.partition(" ")[2]


def commits(
    repo: Repository,
    tips: Iterable[str],
    known: Iterable[str] = (),
    *,
    limit: int | None = None,
    since: int | None = None,
) -> list[Commit]:
    """What `tips` reach and `known` do not, parents first. Pruned commits are passed over."""
    revisions = [*tips, *(f"^{oid}" for oid in known)]
    options = ["--ignore-missing"]
    if limit:
        options.append(f"--max-count={limit}")
    if since:
        options.append(f"--max-age={since}")
    return in_range(repo, revisions, options)


def in_range(
    repo: Repository, revisions: Sequence[str], options: Sequence[str] = ()
) -> list[Commit]:
    """The commits that `git log` lists for `revisions`, parents first."""
    if all(revision.startswith("^") for revision in revisions):
        return []
    try:
        found = _log(repo, revisions, (*_RAW, *options))
        merges = [commit for commit in found if len(commit.parents) > 1]
        changes = _diffs(repo, {merge.oid: merge.parents[0] for merge in merges})
    except NotFetchedError:
        found = _log(repo, revisions, options)
        changes = _diffs(repo, _bases_at_hand(repo, found))
    for position, commit in enumerate(found):
        if commit.oid in changes:
            found[position] = replace(commit, changes=changes[commit.oid])
    return found


def touching(
    repo: Repository, revisions: Sequence[str], paths: Iterable[str], since: int
) -> list[Commit]:
    """The commits that changed any of the files, oldest first, with only those changes."""
    options = [each for each in revisions if each.startswith("--")]
    asked = [each for each in revisions if each not in options]
    asked += ["--", *(f":(top,literal){path}" for path in paths)]
    return _log(repo, asked, (*_RAW, *options, "--no-follow", f"--max-age={max(since, 0)}"))


def first_parents(repo: Repository, tip: str, until: int) -> list[tuple[int, str]]:
    """The time and id of `tip` and its first parents, back to the first from before `until`."""
    asked = (
        "rev-list",
        "--first-parent",
        "--timestamp",
        "--boundary",
        f"--max-age={max(until, 0)}",
    )
    rows = map(str.split, repo.git(*asked, tip, "--", env=OFFLINE).splitlines())
    found = [(int(seconds), oid.lstrip("-")) for seconds, oid in rows]
    return found or [(seconds, tip) for seconds in commit_times(repo, [tip]).values()]


def subjects(repo: Repository, oids: Iterable[str]) -> dict[str, str]:
    revisions = "".join(f"{oid}\n" for oid in oids)
    if not revisions:
        return {}
    asked = (*_LOG, "--no-walk", "--ignore-missing", "--format=%H %s", "--stdin", "--")
    rows = repo.git(*asked, stdin=revisions, env=OFFLINE).split("\n")
    return {row.partition(" ")[0]: row.partition(" ")[2] for row in rows}


def lacking(repo: Repository, other: str, head: str) -> set[str] | None:
    """The commits that `other` reaches and `head` does not. None if `other` is not here."""
    try:
        return set(
            repo.git("rev-list", "--stdin", "--", stdin=f"{other}\n^{head}\n", env=OFFLINE).split()
        )
    except BadRevisionError:
        return None


def reachable(repo: Repository, tips: Iterable[str], known: Iterable[str]) -> set[str]:
    """The ids of the commits that `tips` reach and `known` do not."""
    revisions = "".join([*(f"{oid}\n" for oid in tips), *(f"^{oid}\n" for oid in known)])
    asked = ("rev-list", "--ignore-missing", "--stdin", "--")
    return set(repo.git(*asked, stdin=revisions, env=OFFLINE).split())


def referenced(repo: Repository, oids: Collection[str]) -> set[str]:
    """Those of these commits that any tag, branch or remote-tracking branch holds."""
    if not oids:
        return set()
    asked = ("rev-list", "--stdin", "--not", "--tags", "--branches", "--remotes", "--")
    unheld = repo.git(*asked, stdin="".join(f"{oid}\n" for oid in oids), env=OFFLINE).split()
    return set(oids).difference(unheld)


def changing(
    repo: Repository,
    tips: Iterable[str],
    base: str,
    paths: Collection[str],
    *,
    since: int,
    limit: int,
) -> dict[str, str]:
    """The first-parent commits after `base` that change `paths`, each with the one before it."""
    if not paths:
        return {}
    asked = ["--literal-pathspecs", "rev-list", "--first-parent", "--parents", "--stdin"]
    asked += [f"--max-age={since}", f"--max-count={limit}"]
    rows = [*tips, f"^{base}"]
    # A name that was escaped cannot be given back to git, so then every commit counts.
    if not any("\\x" in path or "\n" in path for path in paths):
        rows += ["--", *paths]
    found = {}
    for row in repo.git(*asked, stdin="".join(f"{r}\n" for r in rows), env=OFFLINE).splitlines():
        oid, *parents = row.split()
        found[oid] = parents[0] if parents else ""
    return found


def parents_of(repo: Repository, tips: Iterable[str], known: Iterable[str]) -> dict[str, list[str]]:
    """The parents of each commit that `tips` reach and `known` do not, parents first."""
    revisions = "".join([*(f"{oid}\n" for oid in tips), *(f"^{oid}\n" for oid in known)])
    asked = ("rev-list", "--ignore-missing", "--parents", "--topo-order", "--reverse", "--stdin")
    parents = {}
    for row in repo.git(*asked, "--", stdin=revisions, env=OFFLINE).splitlines():
        oid, *its_parents = row.split()
        parents[oid] = its_parents
    return parents


def commit_times(repo: Repository, oids: Iterable[str]) -> dict[str, int]:
    """When each was committed. Those that the repository lacks are left out."""
    revisions = "".join(f"{oid}\n" for oid in oids)
    if not revisions:
        return {}
    asked = ("rev-list", "--no-walk", "--timestamp", "--ignore-missing", "--stdin", "--")
    rows = map(str.split, repo.git(*asked, stdin=revisions, env=OFFLINE).splitlines())
    return {oid: int(seconds) for seconds, oid in rows}


def roots(repo: Repository) -> list[str]:
    """The commits without parents that HEAD comes from."""
    return repo.git("rev-list", "--ignore-missing", "--max-parents=0", "HEAD", "--").split()


def refs_containing(repo: Repository, oid: str, prefix: str) -> dict[str, str]:
    """The tip of each ref under `prefix` that holds a commit; none if the commit is gone."""
    asked = ("for-each-ref", "--format=%(refname) %(objectname)", f"--contains={oid}", prefix)
    tips = {}
    for row in repo.git(*asked, allow=[128, 129]).splitlines():
        ref, _, tip = row.partition(" ")
        tips[ref] = tip
    return tips


def unmerged_paths(repo: Repository) -> set[str]:
    return {row.partition("\t")[2] for row in repo.git("ls-files", "-uz").split("\0") if row}


def diff(repo: Repository, base: str | None, tip: str) -> Changes:
    """What changed from `base`, or from nothing, to `tip`. Nothing, if a tree is not here."""
    start = base or repo.git("hash-object", "-t", "tree", "--stdin")
    try:
        output = repo.git("diff-tree", "-r", *_RAW, start, tip, "--", env=OFFLINE)
    except NotFetchedError:
        return {}
    return _parse_changes(output.split("\0"), 0)[0]


def diffs(repo: Repository, bases: dict[str, str]) -> dict[str, Changes]:
    """`diff` for many tips, each with its base. A tip that changes nothing is left out."""
    try:
        return _diffs(repo, bases)
    except NotFetchedError:
        return {}


def staged(repo: Repository) -> Changes:
    """What the index changes from HEAD, unmerged paths included."""
    output = repo.git("diff-index", "--cached", *_RAW, "HEAD", "--", env=OFFLINE)
    return _parse_changes(output.split("\0"), 0)[0]


def merge_base(repo: Repository, tip: str, others: Sequence[str]) -> str | None:
    if not others:
        return None
    if len(others) > _MOST_NAMED_COMMITS:
        # Only the commits at which the tip's own history meets theirs can be the answer.
        revisions = "".join([f"{tip}\n", *(f"^{oid}\n" for oid in others)])
        rows = repo.git("rev-list", "--boundary", "--stdin", "--", stdin=revisions, env=OFFLINE)
        met = [row[1:] for row in rows.split() if row.startswith("-")]
        return merge_base(repo, tip, met[:_MOST_NAMED_COMMITS]) if rows else tip
    return repo.git("merge-base", tip, *others, env=OFFLINE, allow=[1]) or None


def is_ancestor(repo: Repository, oid: str, tips: Sequence[str]) -> bool:
    return oid in tips or merge_base(repo, oid, tips) == oid


def reflog(repo: Repository, ref: str, limit: int) -> list[tuple[str, str]]:
    """A ref's latest moves, newest first, as (commit, reason). Empty where no log is kept."""
    asked = (*_LOG, "--walk-reflogs", f"--max-count={limit}", "--format=%H %gs", ref, "--")
    moves = []
    for row in repo.git(*asked, allow=[128]).split("\n"):
        if row:
            oid, _, reason = row.partition(" ")
            moves.append((oid, reason))
    return moves


def checkouts(repo: Repository) -> list[tuple[int, str]]:
    """When the worktree came to each branch or detached commit, oldest first, by its reflog."""
    asked = (*_LOG, "--walk-reflogs", "--date=unix", "--format=%gd %gs", "HEAD", "--")
    rows = list(filter(None, repo.git(*asked, allow=[128]).split("\n")))
    found = []
    name = repo.branch() or "HEAD"
    seconds = 0
    for row in rows:
        selector, _, action = row.partition(" ")
        seconds = int(selector.partition("{")[2].rstrip("}"))
        if action.startswith("checkout: moving from "):
            found.append((seconds, name))
            name = action.split()[3]
    return [(seconds, name), *reversed(found)] if rows else []


def renamed_from(repo: Repository, old: str) -> str | None:
    """The branch whose reflog says that it was once called `old`."""
    grep = f"--grep-reflog=renamed {HEADS}{old} to "
    asked = (*_LOG, "--walk-reflogs", "--branches", "-1", "-F", grep, "--format=%gD", "--")
    return repo.git(*asked, allow=[128]).rpartition("@{")[0].removeprefix(HEADS) or None


def _log(repo: Repository, revisions: Iterable[str], options: Sequence[str]) -> list[Commit]:
    asked = (*_LOG, "-z", f"--format={_FORMAT}", *options, "--stdin", "--")
    output = repo.git(*asked, stdin="".join(f"{each}\n" for each in revisions), env=OFFLINE)
    return _parents_first(list(_parse_log(output)))


def _bases_at_hand(repo: Repository, found: Sequence[Commit]) -> dict[str, str]:
    """A treeless clone has only the trees it checked out, so compare each with the one before."""
    oids = {commit.oid for commit in found}
    edge = {commit.parents[0] for commit in found if commit.parents} - oids
    every = list(found)
    if edge:
        every = _log(repo, edge, ["--no-walk"]) + every
    asked = ("rev-list", "--objects", "--no-walk", "--filter=tree:1", "--missing=allow-any")
    held = set(repo.git(*asked, "--stdin", stdin="".join(f"{c.oid}\n" for c in every)).split())
    nearest: dict[str, str | None] = {}
    bases = {}
    for commit in every:
        base = nearest.get(commit.parents[0]) if commit.parents else None
        if commit.tree not in held:
            nearest[commit.oid] = base
            continue
        nearest[commit.oid] = commit.oid
        if base:
            bases[commit.oid] = base
    return bases


def _parse_log(output: str) -> Iterator[Commit]:
    fields = output.split("\0")
    at = 0
    while at + 7 < len(fields):
        oid, parents, tree, author, email, time, committed, message = fields[at : at + 8]
        changes, at = _parse_changes(fields, at + 8)
        yield Commit(
            oid=oid.lstrip("\n\x01"),
            parents=tuple(parents.split()),
            tree=tree,
            author=author,
            time=int(time) if time.isdigit() else 0,
            message=message.strip(),
            changes=changes,
            email=email.lower(),
            committed=int(committed) if committed.isdigit() else 0,
        )


def _parse_changes(fields: list[str], at: int) -> tuple[Changes, int]:
    changes = {}
    while at < len(fields):
        entry = fields[at].lstrip("\n")
        if not entry.startswith(":"):
            break
        old_mode, new_mode, old, new, _ = entry[1:].split(" ")
        changes[fields[at + 1]] = (_entry(old_mode, old), _entry(new_mode, new))
        at += 2
    return changes, at


def _entry(mode: str, oid: str) -> str:
    return "" if mode == "000000" else f"{mode} {oid}"


def _diffs(repo: Repository, bases: dict[str, str]) -> dict[str, Changes]:
    """What each commit changes from its base."""
    if not bases:
        return {}
    pairs = "".join(f"{oid} {base}\n" for oid, base in bases.items())
    fields = repo.git("diff-tree", "-r", *_RAW, "--stdin", stdin=pairs, env=OFFLINE).split("\0")
    found = {}
    at = 0
    while at < len(fields):
        oid = fields[at]
        found[oid], at = _parse_changes(fields, at + 1)
    return found


def _parents_first(newest_first: list[Commit]) -> list[Commit]:
    """Commit dates tie and lie, and `--topo-order` would walk all history before any limit."""
    waiting = {commit.oid: commit for commit in newest_first}
    ordered = []
    stack = [(commit, False) for commit in newest_first]
    while stack:
        commit, ready = stack.pop()
        if ready:
            ordered.append(commit)
        elif waiting.pop(commit.oid, None):
            stack.append((commit, True))
            stack += [(waiting[oid], False) for oid in reversed(commit.parents) if oid in waiting]
    return ordered
