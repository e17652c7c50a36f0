"""Folders that get no block, by their names alone. Pure."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

GIT_DIRECTORY = "it is in a git directory"
# Where a tool compiles, packages, publishes or obeys every file that it finds.
_RESOURCES = (
    *("res", "composeResources", "**/src/*/resources", "**/src/*/assets"),
    *("*.xcassets", "*.xcodeproj", "*.xcworkspace", "*.xcdatamodeld", "*.lproj", "*.docc"),
    *("*.bundle", "*.framework", "*.xcframework", "*.iconset"),
    *("node_modules", "__pycache__", "*.d", ".changeset", "newsfragments", "_posts"),
    *("**/src/content", "ISSUE_TEMPLATE", "PULL_REQUEST_TEMPLATE"),
    *(".claude", ".codex", ".gemini", ".cursor"),
)
_SERVED = (
    *("static", "staticfiles", "public", "public_html", "assets"),
    *("www", "wwwroot", "webroot", "htdocs", "**/src/*/webapp"),
)


def objection(folder: str, excluded: Sequence[str]) -> str | None:
    """Why `folder`, which is relative to the root, must not have a block."""
    parts = folder.split("/")
    if any(part in ("", ".", "..") or not part.isprintable() for part in parts):
        return "it is not a folder below the root"
    if any(part.lower().endswith(".git") for part in parts):
        return GIT_DIRECTORY
    if any(_matches(folder, glob) for glob in excluded):
        return "mem.foldersExclude names it"
    if any(_matches(folder, glob) for glob in _RESOURCES):
        return "a stray file there can break a build or a tool"
    if any(_matches(folder, glob) for glob in _SERVED):
        return "a folder of this name is usually served or packaged whole"
    return None


def with_ancestors(folder: str) -> Iterator[str]:
    """A folder and its ancestors, short of the root."""
    while folder.strip("/"):
        yield folder
        folder = posixpath.dirname(folder)


def _matches(folder: str, glob: str) -> bool:
    """As in .gitignore: a glob with no slash matches at any depth, and covers all that is below."""
    bare = glob.removeprefix("./").rstrip("/")
    anchored = "/" in bare and not bare.startswith("**/")
    rest = bare.removesuffix("/**").removeprefix("**/").lstrip("/")
    # Each pattern is compiled, which for a few dozen would show in a hook's time.
    if not any(sign in rest for sign in "?[") and rest.rpartition("*")[2] not in f"/{folder}":
        return False
    return fnmatchcase(f"/{folder}/", f"/{rest}/*" if anchored else f"*/{rest}/*")
