"""Our entries in a client's settings: how each is added, recognised and removed. Pure."""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from git_mem import isolation
from git_mem.errors import InputError
from git_mem.setup.agents.settings_file import Data

Keys = tuple[str, ...]

_OUR_HOOK = re.compile(r"""git[-_ ]mem\S* ["']?hook["']? ["']?(claude|codex|gemini)\b""")


@dataclass(frozen=True)
class HooksEntry:
    """One handler for each event, in the format that all three clients share."""

    handlers: dict[str, Data]  # by event
    label = "hooks"

    @property
    def containers(self) -> list[Keys]:
        return [("hooks", event) for event in self.handlers]

    def added_to(self, data: Data) -> Data:
        """Ours stay where they are if they are right: Codex trusts a hook by its position."""
        result = deepcopy(data)
        events = _object_at(result, ("hooks",))
        for event, handler in self.handlers.items():
            groups = events.setdefault(event, [])
            if not isinstance(groups, list):
                raise InputError(f"its hooks.{event} is not a list")
            present = []
            for group in groups:
                present += _ours(group)
            if present != [handler]:
                events[event] = [*_others(groups), {"hooks": [handler]}]
        return result

    def removed_from(self, data: Data, kept: Collection[Keys]) -> Data:
        result = deepcopy(data)
        events = _at(result, ("hooks",))
        if not isinstance(events, dict):
            return result
        for event, groups in list(events.items()):
            if isinstance(groups, list) and any(map(_ours, groups)):
                events[event] = _others(groups)
                _prune(result, ("hooks", event), kept)
        return result


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server. One of its name that the user wrote by hand is theirs, and stays."""

    keys: Keys
    launch: Data
    label = "MCP server"

    @property
    def containers(self) -> list[Keys]:
        return [self.keys[:-1]]

    def added_to(self, data: Data) -> Data:
        result = deepcopy(data)
        present = _at(result, self.keys)
        if present is None or self._is_ours(present):
            _object_at(result, self.keys).update(self.launch)
        return result

    def removed_from(self, data: Data, kept: Collection[Keys]) -> Data:
        result = deepcopy(data)
        if self._is_ours(_at(result, self.keys)):
            del _at(result, self.keys[:-1])[self.keys[-1]]
            _prune(result, self.keys[:-1], kept)
        return result

    def _is_ours(self, entry: Any) -> bool:
        ours = [[*isolation.arguments(flags), "mcp"] for flags in isolation.EVERY_CHOICE]
        return isinstance(entry, dict) and entry.get("args") in ours


SettingsEntry = HooksEntry | ServerEntry


def vacant(data: Data, entry: SettingsEntry) -> list[Keys]:
    """The user's own empty containers that `entry` would fill, and so must leave behind."""
    paths: set[Keys] = set()
    for keys in entry.containers:
        paths.update(_upwards(keys))
    return sorted(path for path in paths if _at(data, path) in ({}, []))


def _ours(group: Any) -> list[Data]:
    handlers = _at(group, ("hooks",))
    if not isinstance(handlers, list):
        return []
    return [handler for handler in handlers if _is_ours(handler)]


def _is_ours(handler: Any) -> bool:
    if not isinstance(handler, dict):
        return False
    words = [handler.get("command")]
    if isinstance(handler.get("args"), list):
        words += handler["args"]
    return bool(_OUR_HOOK.search(" ".join(map(str, words))))


def _others(groups: list[Any]) -> list[Any]:
    """The groups less our handlers, and less any group that held nothing else."""
    kept = []
    for group in groups:
        if not _ours(group):
            kept.append(group)
            continue
        rest = [handler for handler in group["hooks"] if not _is_ours(handler)]
        if rest:
            kept.append(group | {"hooks": rest})
    return kept


def _at(data: Any, keys: Keys) -> Any:
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def _object_at(data: Data, keys: Keys) -> Data:
    for key in keys:
        data = data.setdefault(key, {})
        if not isinstance(data, dict):
            raise InputError(f"its {key} is not an object")
    return data


def _prune(data: Data, keys: Keys, kept: Collection[Keys]) -> None:
    for path in _upwards(keys):
        if _at(data, path) or path in kept:
            return
        del _at(data, path[:-1])[path[-1]]


def _upwards(keys: Keys) -> Iterator[Keys]:
    return (keys[:length] for length in range(len(keys), 0, -1))
