"""Our entries in a client's settings: how each is added, recognised and removed. Pure."""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from git_mem import clients, isolation
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.setup.agents.settings_file import SCRIPT_TEXT, Data

Keys = tuple[str, ...]

_OUR_HOOK = re.compile(rf"""git[-_ ]mem\S* ["']?hook["',]* ["']?({"|".join(clients.NAMES)})\b""")


class HooksEntry(Frozen):
    """One handler for each event. A file without groups has a version, too."""

    handlers: dict[str, Data]  # by event
    is_grouped: bool
    matchers: dict[str, str]  # for the events that are hooked for some tools only
    label = "hooks"

    @property
    def containers(self) -> list[Keys]:
        return [("hooks", event) for event in self.handlers]

    @property
    def file_defaults(self) -> Data:
        return {} if self.is_grouped else {"version": 1}

    def added_to(self, data: Data) -> Data:
        """Ours stay where they are if they are right: Codex trusts a hook by its position."""
        result = self.file_defaults | deepcopy(data)
        events = _object_at(result, ("hooks",))
        for event, handler in self.handlers.items():
            items = events.setdefault(event, [])
            if not isinstance(items, list):
                raise InputError(f"its hooks.{event} is not a list")
            present = []
            for item in items:
                present += _ours(item)
            if present != [handler]:
                ours: Data = {"hooks": [handler]} if self.is_grouped else handler
                if event in self.matchers:
                    ours = {"matcher": self.matchers[event], **ours}
                events[event] = [*_others(items), ours]
        return result

    def removed_from(self, data: Data, kept: Collection[Keys]) -> Data:
        result = deepcopy(data)
        events = at(result, ("hooks",))
        if not isinstance(events, dict):
            return result
        for event, items in list(events.items()):
            if isinstance(items, list) and any(map(_ours, items)):
                events[event] = _others(items)
                _prune(result, ("hooks", event), kept)
        if result != data and not any(events.values()):
            _remove_defaults(result, self.file_defaults, kept)
        return result


class ScriptEntry(Frozen):
    """A whole file of ours, for a client that takes a program in place of hooks."""

    text: str
    label = "hooks"
    containers = ()

    @property
    def file_defaults(self) -> Data:
        return {}

    def added_to(self, data: Data) -> Data:
        if self.removed_from(data, ()):
            raise InputError("it is not the plugin that git mem writes")
        return {SCRIPT_TEXT: self.text}

    def removed_from(self, data: Data, kept: Collection[Keys]) -> Data:
        return {} if _OUR_HOOK.search(data.get(SCRIPT_TEXT, "")) else data


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server. One of its name that the user wrote by hand is theirs, and stays."""

    keys: Keys
    launch: Data
    defaults: Data = field(default_factory=dict)
    file_defaults: Data = field(default_factory=dict)
    label = "MCP server"

    @property
    def containers(self) -> list[Keys]:
        return [self.keys[:-1]]

    def added_to(self, data: Data) -> Data:
        present = at(data, self.keys)
        if present is not None and not _is_our_server(present):
            return data
        result = self.file_defaults | deepcopy(data)
        server = _object_at(result, self.keys)
        server.update(self.launch)
        for key, value in self.defaults.items():
            server.setdefault(key, value)
        return result

    def removed_from(self, data: Data, kept: Collection[Keys]) -> Data:
        result = deepcopy(data)
        if _is_our_server(at(result, self.keys)):
            del at(result, self.keys[:-1])[self.keys[-1]]
            _prune(result, self.keys[:-1], kept)
            _remove_defaults(result, self.file_defaults, kept)
        return result


SettingsEntry = HooksEntry | ScriptEntry | ServerEntry


def to_leave_behind(data: Data, entry: SettingsEntry) -> list[Keys]:
    """What the user has that would pass for part of `entry`: empty containers, and its defaults."""
    paths: set[Keys] = set()
    for keys in entry.containers:
        paths.update(path for path in _upwards(keys) if at(data, path) in ({}, []))
    if entry.removed_from(data, ()) == data:
        paths.update((key,) for key in entry.file_defaults if key in data)
    return sorted(paths)


def has_only_defaults(data: Data, entry: SettingsEntry) -> bool:
    """Whether a file has the defaults that come with `entry`, and else only empty containers."""
    rest = deepcopy(data)
    _remove_defaults(rest, entry.file_defaults, ())
    return rest != data and _is_hollow(rest)


def _is_hollow(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_hollow, value.values()))
    return value == []


def is_our_handler(handler: Any) -> bool:
    words = [at(handler, ("command",)), at(handler, ("bash",)), *listed(handler, ("args",))]
    return bool(_OUR_HOOK.search(" ".join(str(word) for word in words if word)))


def at(data: Any, keys: Keys) -> Any:
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def listed(data: Any, keys: Keys) -> list[Any]:
    found = at(data, keys)
    return found if isinstance(found, list) else []


def _is_our_server(server: Any) -> bool:
    arguments = listed(server, ("args",)) or listed(server, ("command",))[1:]
    return arguments in [[*isolation.arguments(flags), "mcp"] for flags in isolation.EVERY_CHOICE]


def _ours(item: Any) -> list[Data]:
    """Takes a handler, or a group of them."""
    return [handler for handler in [item, *listed(item, ("hooks",))] if is_our_handler(handler)]


def _others(items: list[Any]) -> list[Any]:
    """An event's list less our handlers, and less any group that held nothing else."""
    kept = []
    for item in items:
        if not _ours(item):
            kept.append(item)
            continue
        rest = [handler for handler in listed(item, ("hooks",)) if not is_our_handler(handler)]
        if rest:
            kept.append(item | {"hooks": rest})
    return kept


def _remove_defaults(data: Data, defaults: Data, kept: Collection[Keys]) -> None:
    for key, value in defaults.items():
        if data.get(key) == value and (key,) not in kept:
            del data[key]


def _object_at(data: Data, keys: Keys) -> Data:
    for key in keys:
        data = data.setdefault(key, {})
        if not isinstance(data, dict):
            raise InputError(f"its {key} is not an object")
    return data


def _prune(data: Data, keys: Keys, kept: Collection[Keys]) -> None:
    for path in _upwards(keys):
        if at(data, path) or path in kept:
            return
        del at(data, path[:-1])[path[-1]]


def _upwards(keys: Keys) -> Iterator[Keys]:
    return (keys[:length] for length in range(len(keys), 0, -1))
