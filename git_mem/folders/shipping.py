"""Whether a build would package or publish a context file, by what the project's own files say."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from git_mem import files
from git_mem.folders import exclusions

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from typing import Any

MANIFESTS = ("MANIFEST.in", "pyproject.toml", "setup.cfg", "setup.py", "package.json")
# A tool's settings, and the folders beside them in which it renders or copies every file.
_SITES = {
    "mkdocs.yml": ("docs/*",),
    "mkdocs.yaml": ("docs/*",),
    "docusaurus.config.js": ("docs/*", "blog/*", "src/pages/*"),
    "docusaurus.config.ts": ("docs/*", "blog/*", "src/pages/*"),
    "astro.config.mjs": ("src/pages/*",),
    "hugo.toml": ("content/*",),
    "hugo.yaml": ("content/*",),
    ".vitepress": ("*",),
    ".eleventy.js": ("*",),
    "eleventy.config.js": ("*",),
    "_layouts": ("[!._]*/*",),
    "Chart.yaml": ("*",),
}
# These put every file of a package into the wheel. Those marked True obey .gitignore.
_WHOLE_PACKAGES = {
    "hatchling": True,
    "poetry": True,
    "maturin": True,
    "scikit_build_core": True,
    "flit_core": False,
    "pdm": False,
    "uv_build": False,
}


class Shipping:
    """Reads each of a worktree's manifests once."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._rules: dict[tuple[str, str], list[tuple[str, str, bool]]] = {}

    def manifest_of(self, path: str) -> str | None:
        """The file that has `path` shipped, if one does. Both are relative to the root."""
        folder, name = posixpath.split(path)
        for base in (*exclusions.with_ancestors(folder), ""):
            if (base, name) not in self._rules:
                self._rules[base, name] = list(self._read(base, name))
            relative = path.removeprefix(base).lstrip("/")
            verdicts = {}
            for manifest, glob, is_shipped in self._rules[base, name]:
                if _matches(relative, glob):
                    verdicts[manifest] = is_shipped  # a manifest's last word counts
            for manifest, is_shipped in verdicts.items():
                if is_shipped:
                    return posixpath.join(base, manifest)
        return None

    def _read(self, base: str, name: str) -> Iterator[tuple[str, str, bool]]:
        """Each rule's manifest, its glob, and whether it ships what it matches or holds it back."""
        folder = os.path.join(self._root, base)
        for manifest in os.listdir(folder):
            try:
                for glob, is_shipped in self._rules_of(folder, manifest, name):
                    yield manifest, glob, is_shipped
            except (OSError, ValueError, TypeError, AttributeError):
                continue  # its own tool cannot build from it either

    def _rules_of(self, folder: str, manifest: str, name: str) -> list[tuple[str, bool]]:
        if manifest in _SITES:
            return [(f"{glob}*", True) for glob in _SITES[manifest]]
        is_known = manifest in (*MANIFESTS, "conf.py") or manifest.endswith(".go")
        if not (is_known and os.path.isfile(os.path.join(folder, manifest))):
            return []
        text = _text(folder, manifest)
        if manifest == "MANIFEST.in":
            return _manifest_in(text)
        if manifest == "package.json":
            return _npm(json.loads(text))
        if manifest == "pyproject.toml":
            ignored = (_text(self._root, ".gitignore") + "\n" + _text(folder, ".gitignore")).split()
            return _pyproject(text, folder, name, ignored)
        if manifest == "conf.py":
            return [("**", "myst_" in text)]  # Sphinx, when it reads Markdown
        if manifest.endswith(".go"):
            return _go_embed(text)
        return _package_data(text)


def _manifest_in(text: str) -> list[tuple[str, bool]]:
    rules = []
    for line in text.replace("\\\n", " ").splitlines():
        words = line.partition("#")[0].split()
        if len(words) < 2:
            continue
        command, *globs = words
        if command in ("graft", "prune"):
            globs = [f"{glob.rstrip('/')}/**" for glob in globs]
        elif command.startswith("recursive-"):
            globs = [f"{globs[0].rstrip('/')}/**/{glob}" for glob in globs[1:]]
        elif command.startswith("global-"):
            globs = [f"**/{glob}" for glob in globs]
        is_shipped = command == "graft" or command.endswith("include")
        rules += [(glob, is_shipped) for glob in globs]
    return rules


def _pyproject(text: str, folder: str, name: str, ignored: list[str]) -> list[tuple[str, bool]]:
    import tomllib

    project = tomllib.loads(text)
    tools = project.get("tool", {})
    rules = []
    for package, globs in tools.get("setuptools", {}).get("package-data", {}).items():
        for glob in globs:
            for place in _package_folders(folder, package):
                rules.append((f"{place}/{glob}", True))
    backend = project.get("build-system", {}).get("build-backend", "").partition(".")[0]
    if backend in _WHOLE_PACKAGES:
        is_ignored = _WHOLE_PACKAGES[backend] and _names(ignored, name)
        for place in _package_folders(folder, "*"):
            rules.append((f"{place}/**", not is_ignored))
    for tool in ("setuptools", "hatch", "poetry", "flit", "pdm", "uv", "maturin", "scikit-build"):
        if _names(list(_excluded(tools.get(tool))), name):
            rules.append(("**", False))
    return rules


def _package_folders(folder: str, package: str) -> list[str]:
    """Globs for a Python package's folder. `*` stands for every package but the tests."""
    places = []
    for parent in ("", "src/", "python/"):
        if package not in ("*", ""):
            places.append(parent + package.replace(".", "/"))
        elif os.path.isdir(os.path.join(folder, parent)):
            for entry in os.listdir(os.path.join(folder, parent)):
                is_package = os.path.exists(os.path.join(folder, parent, entry, "__init__.py"))
                if is_package and entry not in ("test", "tests"):
                    places.append(f"{parent}{entry}/**")
    return places


def _excluded(value: Any, is_exclusion: bool = False) -> Iterator[str]:
    """Every string below a key such as `exclude` or `wheel-exclude`."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _excluded(inner, is_exclusion or "exclude" in key)
    elif isinstance(value, list):
        for inner in value:
            yield from _excluded(inner, is_exclusion)
    elif is_exclusion and isinstance(value, str):
        yield value


def _names(globs: list[str], name: str) -> bool:
    """Whether one of the globs matches this name in every folder."""
    return any(fnmatchcase(name, glob.removeprefix("**/")) for glob in globs)


def _package_data(text: str) -> list[tuple[str, bool]]:
    """setup.py is never run, so the globs after `package_data` are taken to be of any package."""
    found = re.search(r"\bpackage_data\b(?:\]([^\[]*)|\s*=\s*(\{[^}]*))", text)
    if not found:
        return []
    rules = []
    for glob in re.findall(r"[\w./*-]+(?![\w./*-]|[\"']?\s*[:=])", found[1] or found[2] or ""):
        if "*" in glob:
            rules.append((f"*/**/{glob}", True))
    return rules


def _npm(package: Any) -> list[tuple[str, bool]]:
    if package.get("private"):
        return []
    rules = []
    for entry in package.get("files", []):
        glob = entry.removeprefix("!").removeprefix("./").strip("/")
        is_shipped = not entry.startswith("!")
        rules += [(glob, is_shipped), (f"{glob}/**", is_shipped)]
    return rules


def _go_embed(text: str) -> list[tuple[str, bool]]:
    rules = []
    for directive in text.split("\n//go:embed ")[1:]:
        for word in directive.partition("\n")[0].split():
            glob = word.strip('"`').removeprefix("all:")
            rules += [(glob, True), (f"{glob}/**", True)]
    return rules


def _matches(path: str, glob: str) -> bool:
    """A `*` stays within one name, and `**` crosses folders."""
    return _parts_match(path.split("/"), glob.removeprefix("./").split("/"))


def _parts_match(parts: list[str], globs: list[str]) -> bool:
    if not parts or not globs:
        return not parts and not globs
    if globs[0] == "**":
        is_last = len(globs) == 1
        return is_last or _parts_match(parts, globs[1:]) or _parts_match(parts[1:], globs)
    return fnmatchcase(parts[0], globs[0]) and _parts_match(parts[1:], globs[1:])


def _text(folder: str, name: str) -> str:
    return files.content(os.path.join(folder, name)).decode("utf-8-sig", "replace")
