"""Taking this machine's paths out of prose. Pure."""

import re
from collections.abc import Collection

from git_mem.frozen import Frozen

MARK = "[path]"

_START = r"(?:file://)?(?:/(?=[^\s/])|~[\w.-]*/|\$HOME/|(?:\.\.[/\\])+|[A-Za-z]:[/\\]|\\\\(?=\w))"
_PATH = (
    rf"(?<=`){_START}[^`\n]*(?=`)"  # only quoting tells that a space is part of it
    rf"|(?<=\]\(<){_START}[^>\n]*"
    rf"|(?<![\w./\\~)\]}}<-])(?<![^\s*]\*)(?<!/\*\*)(?<![a-z]:(?=//)){_START}[^\s`'\"<>()\[\]]*(?<![.,;:!?*])"
)
_POSITION = r"(?::\d+|#L\d+)[\d:L-]*$"
_HOMES = ("Users", "home", "root", "tmp")  # a transcript may be from another machine


class Machine(Frozen):
    roots: Collection[str]  # the repository's worktrees
    top_folders: Collection[str]  # those of the file system, which tell `/srv/x` from `/api/users`


def without_local_paths(text: str, machine: Machine, files: Collection[str]) -> str:
    """A path in the repository becomes relative, and any other a mark. `files` are known ones."""
    return re.sub(_PATH, lambda found: _in_place_of(found[0], machine, files), text)


def _in_place_of(written: str, machine: Machine, files: Collection[str]) -> str:
    path = written.removeprefix("file://").replace("\\", "/")
    top, _, below = path.removeprefix("/").partition("/")
    is_rooted = written.startswith("/")
    if is_rooted and not (below and top in (*_HOMES, *machine.top_folders)):
        return written
    bare = re.sub(_POSITION, "", path)
    known = [file for file in files if bare.endswith(f"/{file}")]
    if known:
        return max(known, key=len) + path.removeprefix(bare)
    for root in sorted(machine.roots, key=len, reverse=True):
        if path.startswith(f"{root}/") and "/../" not in path:
            return without_local_paths(path.removeprefix(f"{root}/"), machine, files)
    return MARK
