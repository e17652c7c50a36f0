"""What a repository's ignore and attribute files say of paths."""

import os
import re
from collections.abc import Collection, Mapping

from git_mem.git.repository import Repository

_NO_DRIVER = ("unspecified", "unset", "set")


def ignored(repo: Repository, paths: Collection[str]) -> set[str]:
    """Those of `paths` that an ignore rule matches, tracked or not."""
    if not paths:
        return set()
    asked = ("check-ignore", "-z", "--no-index", "--stdin")
    # The prefix keeps a name that begins with a colon from being read as pathspec magic.
    output = repo.raw(*asked, stdin=_joined([f"./{path}" for path in paths]), allow=[1])
    return {path.removeprefix("./") for path in os.fsdecode(output).split("\0")[:-1]}


def filters(
    repo: Repository, paths: Collection[str], env: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The filter driver of each of `paths` that has one."""
    if not paths:
        return {}
    output = repo.raw("check-attr", "-z", "--stdin", "filter", stdin=_joined(paths), env=env)
    fields = os.fsdecode(output).split("\0")
    pairs = zip(fields[::3], fields[2::3], strict=False)
    return {path: driver for path, driver in pairs if driver not in _NO_DRIVER}


def project_filters(repo: Repository, paths: Collection[str]) -> dict[str, str]:
    """`filters`, as they would be without `info/attributes`, which outranks the project's own."""
    import tempfile

    # No option leaves that file out, so git looks at the worktree from an empty repository.
    with tempfile.TemporaryDirectory(prefix="git-mem-") as empty:
        for name in ("objects", "refs"):
            os.mkdir(os.path.join(empty, name))
        with open(os.path.join(empty, "HEAD"), "wb") as head:
            head.write(b"ref: refs/heads/main\n")
        return filters(repo, paths, {"GIT_DIR": empty})


def pattern(path: str) -> str:
    """The attribute pattern that matches this path and no other."""
    literal = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path)
    quoted = re.sub(r'[\0-\x1f"\\]', lambda match: f"\\{ord(match[0]):03o}", literal)
    if quoted == literal and " " not in literal:
        return literal
    return f'"{quoted}"'


def _joined(paths: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
