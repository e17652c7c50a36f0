"""Whether Codex will run our hooks. It skips, without a word, any that the user has not trusted.

Its `config.toml` has a digest of each trusted hook, under the hook's place in its file.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator

from git_mem import clients
from git_mem.setup.agents import entries
from git_mem.setup.agents.settings_file import Data, SettingsFile

REMEDY = "start codex, and approve them under /hooks"
_SESSION_END_SECONDS = 1  # the only hook of ours that names no time-out


def untrusted_events() -> list[str]:
    """Raises InputError or OSError if one of Codex's files cannot be read."""
    codex = clients.named("codex")
    hooks = SettingsFile.read(codex.hooks_file())
    states = entries.at(SettingsFile.read(codex.server_file()).data, ("hooks", "state"))
    files = (hooks.path, os.path.join(os.path.realpath(codex.folder()), "hooks.json"))
    events = []
    for event, place, handler in _our_hooks(hooks.data):
        label = label_of(event)
        noted = [entries.at(states, (f"{file}:{label}:{place}",)) for file in files]
        if not any(_trusts(state, label, handler) for state in noted):
            events.append(event)
    return events


def label_of(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def digest(label: str, handler: Data) -> str:
    whole = {"async": False, "timeout": _SESSION_END_SECONDS} | handler
    identity = {"event_name": label, "hooks": [whole]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _our_hooks(data: Data) -> Iterator[tuple[str, str, Data]]:
    for event in clients.named("codex").events:
        for group_number, group in enumerate(entries.listed(data, ("hooks", event))):
            for number, handler in enumerate(entries.listed(group, ("hooks",))):
                if entries.is_our_handler(handler):
                    yield event, f"{group_number}:{number}", handler


def _trusts(state: object, label: str, handler: Data) -> bool:
    if not isinstance(state, dict) or state.get("enabled") is False:
        return False
    return state.get("trusted_hash") == digest(label, handler)
