"""Modes: files that say who the observer is, and which types and concepts it records."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any

from git_mem import text
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.model import SUMMARY
from git_mem.workspace import Workspace

DEFAULT = "code"
_KEYS = ("role", "guidance", "types", "concepts", "skip")
_SHIPPED = os.path.dirname(__file__)


class Mode(Frozen):
    role: str
    guidance: str
    types: Mapping[str, str]  # each with its meaning
    concepts: Mapping[str, str]
    skip: tuple[str, ...]  # the built-in observer's types that get no memory

    def nearest(self, kind: str) -> str:
        """`kind` if this mode has it, else the mode's first type."""
        if kind in self.types:
            return kind
        return next(iter(self.types))


def chosen(workspace: Workspace) -> Mode:
    """The mode that `mem.mode` names. Raises InputError if it cannot be found or read."""
    name = workspace.settings.text("mode").strip() or DEFAULT
    own = os.path.join(workspace.store.home, "modes")
    candidates = (
        os.path.join(own, f"{name}.toml"),
        os.path.join(_SHIPPED, f"{name.lower()}.toml"),
        os.path.join(workspace.repo.root, os.path.expanduser(name)),
    )
    for path in candidates:
        if os.path.isfile(path):
            return load(path)
    raise InputError(
        f"mem.mode is {name!r}; set it to code, quiet, a mode file's path, or a name in {own}"
    )


def default() -> Mode:
    return load(os.path.join(_SHIPPED, f"{DEFAULT}.toml"))


def load(path: str) -> Mode:
    """What the file leaves out is taken from the default mode."""
    values = _read(os.path.join(_SHIPPED, f"{DEFAULT}.toml")) | _read(path)
    unknown = values.keys() - set(_KEYS)
    if unknown:
        raise InputError(f"{path}: unknown key {min(unknown)!r}; a mode has {', '.join(_KEYS)}")
    for name in ("role", "guidance"):
        if not isinstance(values[name], str):
            raise InputError(f"{path}: {name} must be text")
    types = _terms(path, "types", values["types"])
    concepts = _terms(path, "concepts", values["concepts"])
    skip = _terms(path, "skip", values["skip"])
    if not types or SUMMARY in types:
        raise InputError(f"{path}: types must list at least one, and none called {SUMMARY}")
    return Mode(values["role"], values["guidance"], types, concepts, tuple(skip))


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return tomllib.loads(text.decode(file.read(), path))
    except (tomllib.TOMLDecodeError, OSError) as error:
        raise InputError(f"{path} is not a readable TOML mode file: {error}") from None


def _terms(path: str, name: str, value: object) -> dict[str, str]:
    """A table of words and their meanings, or a list of words."""
    problem = f"{path}: {name} must be a list of words, or a table of their meanings"
    if isinstance(value, list):
        pairs = [(word, "") for word in value]
    elif isinstance(value, dict):
        pairs = list(value.items())
    else:
        raise InputError(problem)
    terms = {}
    for word, meaning in pairs:
        if not (isinstance(word, str) and isinstance(meaning, str)):
            raise InputError(problem)
        terms[word.strip().lower()] = meaning
    return terms
