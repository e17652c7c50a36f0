"""Reading and changing a worktree's index. Paths are spelled as the file system spells them."""

import os
from collections.abc import Collection, Iterable, Sequence

from git_mem.frozen import Frozen
from git_mem.git.repository import Repository, nameable

_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
_REPLAY_LISTS = ("rebase-merge/git-rebase-todo", "sequencer/todo")
# Writing a copy of a split index must not replace, or expire, the base that the real one needs.
_SAME_BASE = ("-c", "splitIndex.maxPercentChange=100", "-c", "splitIndex.sharedIndexExpire=never")


class IndexEntry(Frozen):
    path: str
    mode: str  # "0" takes the path out of the index
    oid: str
    is_conflicted: bool = False
    is_frozen: bool = False  # skip-worktree or assume-unchanged

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_empty(self) -> bool:
        return self.oid in _EMPTY_BLOBS

    @property
    def is_plain(self) -> bool:
        return self.is_file and not (self.is_conflicted or self.is_frozen)


# Each path's entry; None for an untracked file.
Listing = dict[str, IndexEntry | None]


def under(repo: Repository, folders: Collection[str]) -> Listing:
    """At least the files in and below `folders` that are tracked, or untracked and not ignored."""
    return _list(repo, "--others", "--exclude-standard", "--", *_literally(folders))


def named(repo: Repository, names: Iterable[str], *, in_ignored_folders: bool) -> Listing:
    """Every file with one of `names`, even if that name is ignored."""
    options = []
    if not in_ignored_folders:
        options = ["--exclude-standard", *(f"--exclude=!{name}" for name in names)]
    found = _list(repo, "--others", *options, "--", *(f":(glob)**/{name}" for name in names))
    return {path: entry for path, entry in found.items() if not path.endswith("/")}


def staged(repo: Repository, index_file: str) -> list[IndexEntry]:
    """What a commit of `index_file` would add, change or (with mode 0) delete."""
    base = repo.resolve() or repo.git("hash-object", "-t", "tree", "--stdin")
    asked = ("diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index")
    output = repo.raw(*asked, "--ignore-submodules=none", base, "--", env=_using(index_file))
    fields = os.fsdecode(output).split("\0")
    entries = []
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, oid, _ = details.split(" ")
        entries.append(IndexEntry(path, mode.lstrip("0") or "0", oid))
    return entries


def store(repo: Repository, data: bytes) -> str:
    """Write a blob as it is, and return its id."""
    return repo.raw("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()


def put(repo: Repository, entries: Sequence[IndexEntry], index_file: str) -> None:
    """Only for an index that nobody else writes: a commit's own, or one from `index_copy`."""
    rows = os.fsencode("".join(f"{each.mode} {each.oid}\t{each.path}\0" for each in entries))
    repo.raw(*_SAME_BASE, "update-index", "-z", "--index-info", stdin=rows, env=_using(index_file))


def forget_sizes(repo: Repository, paths: Collection[str], copy: str) -> list[str]:
    """Have git judge these files by their filtered content. Returns those that it will.

    Git calls a file modified as soon as its size differs from the one in the index, without running
    any filter. Renaming an entry to its own path forgets the size, and changes nothing else.
    """
    listing = _list(repo, "--", *_literally(paths), index_file=copy)
    entries = []
    for path in paths:
        entry = listing.get(path)
        if entry and entry.is_plain:
            entries.append(entry)
    intended = []
    # An entry made by `git add -N` would come back as a staged, empty file.
    if any(entry.is_empty for entry in entries):
        asked = ("diff-files", "-z", "--name-only", "--diff-filter=A", "--ita-invisible-in-index")
        intended = os.fsdecode(repo.raw(*asked, env=_using(copy))).split("\0")
    chosen = [entry.path for entry in entries if entry.path not in intended]
    if chosen:
        patch = "".join(map(_rename_to_itself, chosen)).encode()
        repo.raw(*_SAME_BASE, "apply", "--cached", stdin=patch, env=_using(copy))
    return chosen


def record_sizes(repo: Repository, paths: Collection[str], copy: str) -> None:
    """Spare git from running the filter on those of the files that are unmodified."""
    chosen = forget_sizes(repo, paths, copy)
    if chosen:
        listed = os.fsencode("".join(f"{path}\0" for path in chosen))
        refresh = ("add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul")
        options = (*_SAME_BASE, "--literal-pathspecs")
        repo.raw(*options, *refresh, stdin=listed, env=_using(copy), allow=[1, 128])


def in_use(repo: Repository) -> str:
    """The index that the running git command is using: for `commit -a`, not the usual one."""
    return os.path.abspath(os.environ.get("GIT_INDEX_FILE") or os.path.join(repo.git_dir, "index"))


def is_replaying(repo: Repository) -> bool:
    """Whether a rebase or cherry-pick has commits to go, and so may hold the index in memory."""
    for name in _REPLAY_LISTS:
        try:
            with open(os.path.join(repo.git_dir, name), "rb") as steps:
                if any(step[:1].isalpha() and not step.startswith(b"noop") for step in steps):
                    return True
        except FileNotFoundError:
            continue
    return False


def _literally(paths: Collection[str]) -> list[str]:
    return [f":(literal){path}" for path in nameable(paths)]


def _rename_to_itself(path: str) -> str:
    name = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    return f'diff --git "a/{name}" "b/{name}"\nrename from "{name}"\nrename to "{name}"\n'


def _using(index_file: str | None) -> dict[str, str]:
    return {"GIT_INDEX_FILE": index_file} if index_file else {}


def _list(repo: Repository, *arguments: str, index_file: str | None = None) -> Listing:
    found: Listing = {}
    output = repo.raw("ls-files", "-zv", "--stage", *arguments, env=_using(index_file))
    for row in os.fsdecode(output).split("\0")[:-1]:
        if row.startswith("?"):
            found[row[2:]] = None
        else:
            details, _, path = row.partition("\t")
            tag, mode, oid, stage = details.split(" ")
            is_frozen = tag == "S" or tag.islower()
            found[path] = IndexEntry(path, mode, oid, stage != "0", is_frozen)
    return found
