"""Registering a repository with coding agents, checking on that, and undoing it."""

from dataclasses import dataclass

from git_mem.errors import InputError, MemError, NotSetUpError
from git_mem.setup.agents import clients, edit_settings, local_settings, receipts
from git_mem.setup.agents.clients import NAMES, Target
from git_mem.setup.agents.receipts import Receipts
from git_mem.store import projects
from git_mem.workspace import Workspace

CLIENTS = tuple(NAMES)
_TRUST = "Codex runs no hook until you trust it: start codex, and approve them under /hooks."


@dataclass(frozen=True)
class Problem:
    client: str
    description: str
    remedy: str
    fixable: bool  # by calling `register` again


def register(workspace: Workspace, client: str) -> list[str]:
    """Add our hooks and MCP server to a client's settings. Returns what to tell the user."""
    if client not in CLIENTS:
        raise InputError(f"{client!r} is not a known agent; choose from {', '.join(CLIENTS)}")
    targets = _targets(workspace, client)
    with receipts.editing(workspace.store.home) as noted:
        held = noted.wanted.get(workspace.clone.uid, [])
        noted.wanted[workspace.clone.uid] = [t for t in held if t.client != client] + targets
        outdated = [t for t in held if t.client == client and t not in targets]
        said = _withdraw(workspace, outdated, noted)
        said += [_put(target, noted) for target in targets]
    if client == "claude":
        said += _hide_local_settings(workspace, targets[0])
    return [*said, _TRUST] if client == "codex" else said


def registered(workspace: Workspace) -> list[str]:
    """The clients that this repository has asked for."""
    held = receipts.read(workspace.store.home).wanted.get(workspace.clone.uid, [])
    return [client for client in CLIENTS if any(target.client == client for target in held)]


def unregister(workspace: Workspace) -> list[str]:
    """Take out every entry that no other repository wants. Returns what to tell the user."""
    main = local_settings.main_checkout(workspace)
    with receipts.editing(workspace.store.home) as noted:
        held = noted.wanted.pop(workspace.clone.uid, [])
        # The local file moves with its repository, and outlives a store.
        if main and (local := clients.local_target(main.root)) not in held:
            held += (
                [local]
                if edit_settings.holds(local) and not local_settings.is_tracked(main)
                else []
            )
        said = _withdraw(workspace, held, noted)
    if main:
        local_settings.include(main)
    return said


def problems(workspace: Workspace) -> list[Problem]:
    """What keeps a client that this repository asked for from reaching this installation."""
    targets = [t for client in registered(workspace) for t in _targets(workspace, client)]
    return list(dict.fromkeys(filter(None, map(_problem, targets))))


def _targets(workspace: Workspace, client: str) -> list[Target]:
    main = local_settings.main_checkout(workspace) if client == "claude" else None
    if main is None:
        return clients.targets(client, None, local_hooks=False)
    return clients.targets(client, main.root, local_hooks=not local_settings.is_tracked(main))


def _put(target: Target, noted: Receipts) -> str:
    name, label = NAMES[target.client], target.entry.label
    try:
        state = "registered" if edit_settings.put(target, noted) else "already registered"
    except (InputError, OSError) as error:
        return f"{name}: {label} not registered. {_left_alone(target, error)}; {_mend(target)}."
    return f"{name}: {label} {state} in {target.file}"


def _hide_local_settings(workspace: Workspace, hooks: Target) -> list[str]:
    main = local_settings.main_checkout(workspace)
    if main and hooks.is_local:
        local_settings.exclude(main)
        return []
    reason = f"{clients.LOCAL_SETTINGS} is tracked" if main else "this repository is bare"
    return [f"Claude Code: {reason}, so the hooks are in your user settings."]


def _withdraw(workspace: Workspace, targets: list[Target], noted: Receipts) -> list[str]:
    said = []
    for target in targets:
        name, label = NAMES[target.client], target.entry.label
        try:
            if other := _also_wanted_by(workspace, target, noted):
                said.append(f"{name}: {label} kept in {target.file}, for {other}")
            elif edit_settings.take(target, noted):
                said.append(f"{name}: {label} removed from {target.file}")
        except (InputError, OSError) as error:
            said.append(f"{name}: {_left_alone(target, error)}; remove our {label} by hand.")
    in_use = {target.file for held in noted.wanted.values() for target in held}
    noted.before = {file: before for file, before in noted.before.items() if file in in_use}
    return said


def _also_wanted_by(workspace: Workspace, target: Target, noted: Receipts) -> str | None:
    """The folder of another repository that wants the entry. Those that are gone lose their say."""
    for uid, held in list(noted.wanted.items()):
        if target in held and (folder := _folder_if_set_up(workspace, uid)):
            return folder
        noted.wanted[uid] = [each for each in held if each != target]
        if not noted.wanted[uid]:
            del noted.wanted[uid]
    return None


def _folder_if_set_up(workspace: Workspace, uid: str) -> str | None:
    clone = projects.clone_with_uid(workspace.store, uid)
    if clone is None:
        return None
    try:
        return clone.folder if Workspace.of_clone(clone).clone.uid == uid else None
    except NotSetUpError:
        return None
    except MemError:  # it is there, but cannot be asked just now
        return clone.folder


def _problem(target: Target) -> Problem | None:
    try:
        if edit_settings.is_current(target):
            return _switched_off(target)
    except (InputError, OSError) as error:
        description = f"{target.file} cannot be used: {_cause(error)}"
        return Problem(target.client, description, _mend(target), fixable=False)
    lack = f"{target.file} lacks the {target.entry.label} of this installation"
    return Problem(target.client, lack, f"run `git mem init --agent {target.client}`", fixable=True)


def _switched_off(target: Target) -> Problem | None:
    if switch := None if target.is_server else edit_settings.off_switch(target):
        description = f"{switch} in {target.file} turns every hook off"
        return Problem(target.client, description, "remove that setting", fixable=False)
    return None


def _left_alone(target: Target, error: Exception) -> str:
    return f"{target.file} was left alone: {_cause(error)}"


def _mend(target: Target) -> str:
    return f"mend it, then run `git mem init --agent {target.client}`"


def _cause(error: Exception) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)
