"""Making another tool's absolute paths relative to a repository that may be elsewhere. Pure."""

import re
from collections.abc import Collection, Iterable

from git_mem.store.projects import normalise_name

_ABSOLUTE = re.compile(r"(?:[A-Za-z]:|~)?/")
_IN_AN_AGENTS_WORKTREE = re.compile(r"(?:.*/)?\.claude/worktrees/[^/]+/(.+)", re.DOTALL)


def relative(path: str, label: str, top_level: Collection[str]) -> str:
    """Cut `path` after the folder that its project or worktree (`label`) was named for.

    If several have the name, as in `/home/shop/shop/shop/urls.py`, `top_level` tells which is
    meant: it has the names known to be at the repository's top.
    """
    path = path.replace("\\", "/")
    inside = _IN_AN_AGENTS_WORKTREE.fullmatch(path)
    if inside:
        return inside[1]
    if not _ABSOLUTE.match(path):
        return path
    parts = path.split("/")
    for name in reversed(label.split("/")):
        cuts = [n for n in range(2, len(parts)) if _is_called(parts[n - 1], name)]
        for cut in cuts:
            if parts[cut] in top_level:
                return "/".join(parts[cut:])
        if cuts:
            return "/".join(parts[cuts[0] :])
    return path


def top_level_of(paths: Iterable[str]) -> set[str]:
    spelled = (path.replace("\\", "/").removeprefix("./") for path in paths)
    return {path.partition("/")[0] for path in spelled if not _ABSOLUTE.match(path)}


def _is_called(folder: str, name: str) -> bool:
    return normalise_name(folder) == normalise_name(name)
