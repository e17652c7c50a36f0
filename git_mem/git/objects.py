"""Questions about the content of commits and blobs."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from git_mem.config import Settings
from git_mem.errors import GitError
from git_mem.git.history import OFFLINE, Commit
from git_mem.git.process import NO_FETCH, decode
from git_mem.git.repository import Repository, nameable

_USAGE = 129  # what a git too old for an option exits with


def entries(repo: Repository, commit: str, paths: Collection[str]) -> dict[str, str]:
    """The tree entry ("mode oid") of each of `paths` that `commit` has."""
    if not paths:
        return {}
    arguments = ["--literal-pathspecs", "ls-tree", "-rz", "--full-tree", commit, "--"]
    found = {}
    for row in repo.git(*arguments, *nameable(paths), env=OFFLINE).split("\0")[:-1]:
        details, _, path = row.partition("\t")
        if path in paths:
            mode, _, oid = details.split()
            found[path] = f"{mode} {oid}"
    return found


def existing(repo: Repository, oids: Iterable[str]) -> set[str]:
    """Those of `oids` that the repository holds."""
    asked = "".join(f"{oid}\n" for oid in oids)
    if not asked:
        return set()
    rows = repo.git("cat-file", "--batch-check=%(objectname)", stdin=asked, env=OFFLINE)
    return {row for row in rows.split("\n") if " " not in row}


def every_commit(repo: Repository) -> list[str]:
    """Even those that no ref or reflog leads to."""
    asked = ("--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)")
    rows = repo.git("cat-file", *asked, env=OFFLINE).split("\n")
    return [row.removeprefix("commit ") for row in rows if row.startswith("commit ")]


def writing_to(folder: str, alternates: Iterable[str]) -> dict[str, str]:
    """The variables that have git write objects to `folder`, and read `alternates` too."""
    escaped = [path.replace("\\", "\\\\").replace('"', '\\"') for path in alternates]
    return NO_FETCH | {
        "GIT_OBJECT_DIRECTORY": folder,
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(f'"{path}"' for path in escaped),
    }


def merged_trees(
    repo: Repository, settings: Settings, pairs: Sequence[tuple[str, str]]
) -> list[str | None]:
    """For each pair of commits, the tree of their merge, or None if they conflict.

    Nothing is written to the repository. A git too old for `merge-tree` answers None.
    """
    import tempfile

    command = [*_without_merge_drivers(settings), "merge-tree", "--write-tree", "-z"]
    command += ["--no-messages", "--name-only", "--allow-unrelated-histories", "--stdin"]
    trees: list[str | None] = []
    with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
        env = OFFLINE | writing_to(scratch, [os.path.join(repo.common_dir, "objects")])
        while len(trees) < len(pairs):
            asked = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs[len(trees) :])
            output = repo.git(*command, stdin=asked, env=env, allow=[128, _USAGE])
            for record in output.split("\0\0")[:-1]:
                fields = record.split("\0")
                trees.append(fields[1] if fields[0] == "1" else None)
            unanswered = len(pairs) - len(trees)
            # Git stops at a blob that a partial clone lacks, but may have those of the next pair.
            if unanswered and _is_partial_clone(settings):
                trees.append(None)
            else:
                trees += [None] * unanswered
    return trees


def _without_merge_drivers(settings: Settings) -> list[str]:
    """A custom driver could do anything, and one like `ours` makes every merge look a no-op."""
    options = []
    for key in settings.git:
        if key.startswith("merge.") and key.endswith(".driver"):
            options += ["-c", f"{key}=false"]
    return options


def _is_partial_clone(settings: Settings) -> bool:
    return any(key.endswith((".promisor", ".partialclone")) for key in settings.git)


def count_lines(repo: Repository, commit: str, lines: Collection[str]) -> Counter[str]:
    """How often each of these stripped lines occurs in all of a commit's files."""
    settings = ("-c", "grep.lineNumber=false", "-c", "grep.column=false")
    options = ("--no-color", "--no-recurse-submodules", "-h", "-I", "-F", "-f", "-")
    asked = "".join(f"{line}\n" for line in lines)
    output = repo.git(
        *settings, "grep", *options, commit, "--", stdin=asked, env=OFFLINE, allow=[1]
    )
    return Counter(row for row in map(str.strip, output.split("\n")) if row in lines)


def contents(repo: Repository, names: Sequence[str]) -> list[bytes | None]:
    """The bytes of each object named (`<commit>:<path>`, or an id); None where there is none."""
    if not names:
        return []
    asked = os.fsencode("".join(name.replace("\n", " ") + "\n" for name in names))
    output = repo.raw("cat-file", "--batch=%(objectsize)", stdin=asked, env=OFFLINE)
    found: list[bytes | None] = []
    at = 0
    for _ in names:
        start = output.index(b"\n", at) + 1
        size = output[at : start - 1]
        if size.isdigit():
            end = start + int(size)
            found.append(output[start:end])
            at = end + 1
        else:
            found.append(None)
            at = start
    return found


def at_head(repo: Repository, paths: Sequence[str]) -> dict[str, bytes | None]:
    """Each file as HEAD has it; None where it has none."""
    return dict(zip(paths, contents(repo, [f"HEAD:{path}" for path in paths]), strict=True))


def renames(repo: Repository, commits: Iterable[Commit]) -> dict[str, dict[str, str]]:
    """For each commit that renames files, their old and new paths."""
    possible = [commit for commit in commits if _deletes_and_adds(commit)]
    if not possible:
        return {}
    asked = ("diff-tree", "-r", "-z", "--diff-filter=R", "--name-status", "--stdin")
    pairs = "".join(f"{commit.oid} {commit.parents[0]}\n" for commit in possible)
    try:
        output = repo.git(*asked, "-M", stdin=pairs, env=OFFLINE)
    except GitError:  # a partial clone lacks the content to compare, but can see exact renames
        output = repo.git(*asked, "-M100%", stdin=pairs, env=OFFLINE, allow=[128])
    found: dict[str, dict[str, str]] = {}
    fields = iter(output.split("\0")[:-1])
    for field in fields:
        if not field.startswith("R"):
            moves = found[field] = {}
        else:
            old = next(fields)
            moves[old] = next(fields)
    return found


def headers(repo: Repository, names: Collection[str]) -> dict[str, tuple[str, int]]:
    """The type and size in bytes of each object that the repository holds, without reading any."""
    if not names:
        return {}
    asked = "".join(f"{name}\n" for name in names)
    form = "--batch-check=%(objecttype) %(objectsize)"
    # In a partial clone, an older git stops at the first object that it lacks.
    rows = repo.git("cat-file", form, stdin=asked, env=OFFLINE, allow=[128]).splitlines()
    found = {}
    for name, row in zip(names, rows, strict=False):
        kind, _, size = row.partition(" ")
        if size.isdigit():
            found[name] = (kind, int(size))
    return found


def files_with(
    repo: Repository, words: Sequence[str], commit: str | None, globs: Sequence[str] = ()
) -> dict[str, list[str]]:
    """For those of the words that `commit` has, or else the worktree, the text files with each."""
    arguments = ["grep", "-zoIFw", "--full-name", "--no-color", "--no-line-number", "--no-column"]
    arguments += ["-f", "-", "--no-recurse-submodules", commit or "--untracked", "--", *globs]
    found: dict[str, dict[str, None]] = {}
    asked = "".join(f"{word}\n" for word in words)
    for row in repo.git(*arguments, stdin=asked, env=OFFLINE, allow=[1]).split("\n"):
        path, _, word = row.partition("\0")
        if word in words:
            found.setdefault(word, {})[path.removeprefix(f"{commit}:")] = None
    return {word: list(paths) for word, paths in found.items()}


def uncommitted(repo: Repository, paths: Collection[str], *, untracked: bool = False) -> set[str]:
    """Those of `paths` that are edited or deleted in the worktree, or if asked, `untracked`."""
    inside = [path for path in paths if not path.startswith(("/", "../"))]
    if not inside:
        return set()
    option = f"--untracked-files={'all' if untracked else 'no'}"
    changed = repo.status(option, "--", *nameable(inside), allow=[128])
    return {decode(os.fsencode(path)) for path in changed} & set(paths)


def _deletes_and_adds(commit: Commit) -> bool:
    changes = commit.changes.values()
    return any(not new for _, new in changes) and any(not old for old, _ in changes)
