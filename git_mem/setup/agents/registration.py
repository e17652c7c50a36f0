"""Registering a repository with coding agents, checking on that, and undoing it."""

import os
import shutil
from collections.abc import Sequence

from git_mem import clients
from git_mem.errors import InputError, MemError, NotSetUpError
from git_mem.frozen import Frozen
from git_mem.git.repository import Repository
from git_mem.setup.agents import codex_trust, destinations, edit_settings, local_settings, receipts
from git_mem.setup.agents.destinations import Target
from git_mem.setup.agents.receipts import Receipts
from git_mem.store import projects
from git_mem.workspace import Workspace

CLIENTS = clients.NAMES
_USER_WIDE_OFFER = (
    "Claude Code reads these only when it starts in this repository. "
    "If you also start it above or beside it, add --global."
)


class Problem(Frozen):
    client: str
    description: str
    remedy: str
    fixable: bool  # by calling `register` again


def check_choice(
    repo: Repository, home: str, clone_uid: str, added: Sequence[str], *, user_wide: bool | None
) -> None:
    """Raises InputError unless these clients, and those asked for before, can be registered."""
    chosen = dict.fromkeys([*added, *asked_for_by(home, clone_uid)])
    if user_wide is not None and not chosen:
        raise InputError("no agent is registered here; name one with --agent")
    for client in chosen:
        was_user_wide = is_user_wide(home, clone_uid, client)
        _check(repo, client, user_wide=was_user_wide if user_wide is None else user_wide)


def _check(repo: Repository, client: str, *, user_wide: bool) -> None:
    """Raises InputError if `register` would have to leave one of the client's files alone."""
    if client not in CLIENTS:
        raise InputError(f"{client!r} is not a known agent; choose from {', '.join(CLIENTS)}")
    for target in _targets(repo, client, user_wide=user_wide):
        try:
            edit_settings.check_putting(target)
        except (InputError, OSError) as error:
            raise _not_registered(target, error) from error


def register(workspace: Workspace, client: str, *, user_wide: bool | None = None) -> list[str]:
    """Add our hooks and MCP server to a client's settings. Returns what to tell the user.

    Without `user_wide`, they go where this repository last asked to have them.
    """
    if user_wide is None:
        user_wide = is_user_wide(workspace.store.home, workspace.clone.uid, client)
    _check(workspace.repo, client, user_wide=user_wide)
    targets = _targets(workspace.repo, client, user_wide=user_wide)
    with receipts.editing(workspace.store.home) as record:
        of_other_clients = []
        outdated = []
        for target in record.wanted.get(workspace.clone.uid, []):
            if target.client != client:
                of_other_clients.append(target)
            elif target not in targets:
                outdated.append(target)
        record.wanted[workspace.clone.uid] = of_other_clients + targets
        lines = _withdraw(workspace, outdated, record)
        for target in targets:
            lines.append(_put(target, record))
    if client == "claude":
        lines += _see_to_local_settings(workspace, targets[0], user_wide=user_wide)
    if client == "codex" and codex_trust.untrusted_events():
        lines.append(f"Codex runs no hook until you trust it: {codex_trust.REMEDY}.")
    return lines


def registered(workspace: Workspace) -> list[str]:
    """The clients that this repository has asked for."""
    return asked_for_by(workspace.store.home, workspace.clone.uid)


def connected(workspace: Workspace) -> list[str]:
    """Those that are registered, and Claude Code if it has our plugin."""
    user_settings, _ = destinations.targets("claude", None, local_hooks=False)
    by_plugin = ["claude"] if edit_settings.enables_plugin(user_settings) else []
    return list(dict.fromkeys([*by_plugin, *registered(workspace)]))


def asked_for_by(home: str, clone_uid: str) -> list[str]:
    wanted = receipts.read(home).wanted.get(clone_uid, [])
    asked_for = {target.client for target in wanted}
    return [client for client in CLIENTS if client in asked_for]


def installed(workspace: Workspace) -> list[str]:
    """The clients that are on PATH, or have a settings folder that git mem did not make."""
    made_by_us: set[str] = set()
    for before in receipts.read(workspace.store.home).before.values():
        made_by_us.update(before.folders)
    found = []
    for client in clients.every():
        folder = os.path.realpath(client.folder())
        has_settings = os.path.isdir(folder) and folder not in made_by_us
        if has_settings or any(map(shutil.which, client.programs)):
            found.append(client.name)
    return found


def is_user_wide(home: str, clone_uid: str, client: str) -> bool:
    """Whether this repository has asked for the client in every folder."""
    wanted = receipts.read(home).wanted.get(clone_uid, [])
    checkouts = {target.checkout for target in wanted if target.client == client}
    return checkouts == {None}


def has_claude_server(checkout: str) -> bool:
    """Whether Claude Code's settings start a server of ours there, as `init` has them do."""
    for scope in (checkout, None):
        *_, server = destinations.targets("claude", scope, local_hooks=False)
        if edit_settings.can_start(server):
            return True
    return False


def check_unregistering(home: str, clone_uid: str) -> None:
    """Raises InputError if `unregister` would have to leave one of our entries behind."""
    for target in receipts.read(home).wanted.get(clone_uid, []):
        try:
            edit_settings.check_taking(target)
        except (InputError, OSError) as error:
            remedy = f"mend it, or remove our {target.entry.label} by hand, and try again"
            raise InputError(f"{_left_alone(target, error)}; {remedy}") from error


def unregister(workspace: Workspace) -> list[str]:
    """Take out every entry that no other repository wants. Returns what to tell the user."""
    main = local_settings.main_checkout(workspace.repo)
    with receipts.editing(workspace.store.home) as record:
        wanted = record.wanted.pop(workspace.clone.uid, [])
        # The local file moves with its repository, and outlives a store.
        if main:
            local = destinations.local_target(main.root)
            is_unnoted = local not in wanted and edit_settings.holds(local)
            if is_unnoted and not local_settings.is_tracked(main):
                wanted.append(local)
        lines = _withdraw(workspace, wanted, record)
    if main:
        local_settings.include(main)
    return lines


def problems(workspace: Workspace) -> list[Problem]:
    """What keeps a client that this repository asked for from reaching this installation."""
    found = []
    for client in registered(workspace):
        user_wide = is_user_wide(workspace.store.home, workspace.clone.uid, client)
        for target in _targets(workspace.repo, client, user_wide=user_wide):
            problem = _problem(target)
            if problem and problem not in found:
                found.append(problem)
    return found


def awaited_approval(workspace: Workspace) -> Problem | None:
    """What only the user can see to. Call it once there are no `problems`."""
    events = codex_trust.untrusted_events() if "codex" in registered(workspace) else []
    if not events:
        return None
    description = f"Codex does not trust our hooks for {', '.join(events)}, and will skip them"
    return Problem("codex", description, codex_trust.REMEDY, fixable=False)


def _targets(repo: Repository, client: str, *, user_wide: bool) -> list[Target]:
    main = None
    if client == "claude" and not user_wide:
        main = local_settings.main_checkout(repo)
    if main is None:
        return destinations.targets(client, None, local_hooks=False)
    return destinations.targets(client, main.root, local_hooks=not local_settings.is_tracked(main))


def _put(target: Target, record: Receipts) -> str:
    name = target.adapter.title
    label = target.entry.label
    try:
        has_changed = not _would_lose_trust(target) and edit_settings.put(target, record)
    except (InputError, OSError) as error:
        raise _not_registered(target, error) from error
    state = "registered" if has_changed else "already registered"
    return f"{name}: {label} {state} in {target.file}"


def _would_lose_trust(target: Target) -> bool:
    """Codex stops running a hook that is rewritten. So one that works and is trusted stays."""
    if target.client != "codex" or target.is_server:
        return False
    return edit_settings.is_current(target) and not codex_trust.untrusted_events()


def _not_registered(target: Target, error: Exception) -> InputError:
    name = target.adapter.title
    return InputError(f"{name} is not registered. {_left_alone(target, error)}; {_remedy(target)}")


def _see_to_local_settings(workspace: Workspace, hooks: Target, *, user_wide: bool) -> list[str]:
    main = local_settings.main_checkout(workspace.repo)
    if main and hooks.is_local:
        local_settings.exclude(main)
        return [_USER_WIDE_OFFER]
    if main and user_wide:
        return []
    reason = f"{destinations.LOCAL_SETTINGS} is tracked" if main else "this repository is bare"
    return [f"Claude Code: {reason}, so the hooks are in your user settings."]


def _withdraw(workspace: Workspace, targets: list[Target], record: Receipts) -> list[str]:
    lines = []
    for target in targets:
        name = target.adapter.title
        label = target.entry.label
        try:
            other = _also_wanted_by(workspace, target, record)
            if other:
                lines.append(f"{name}: {label} kept in {target.file}, for {other}")
            elif edit_settings.take(target, record):
                lines.append(f"{name}: {label} removed from {target.file}")
        except (InputError, OSError) as error:
            lines.append(f"{name}: {_left_alone(target, error)}; remove our {label} by hand.")
    in_use: set[str] = set()
    for wanted in record.wanted.values():
        in_use.update(target.file for target in wanted)
    record.before = {file: before for file, before in record.before.items() if file in in_use}
    return lines


def _also_wanted_by(workspace: Workspace, target: Target, record: Receipts) -> str | None:
    """The folder of another repository that wants the entry. Those that are gone lose their say."""
    for uid, wanted in list(record.wanted.items()):
        if target in wanted:
            folder = _folder_if_set_up(workspace, uid)
            if folder:
                return folder
        record.wanted[uid] = [each for each in wanted if each != target]
        if not record.wanted[uid]:
            del record.wanted[uid]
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
        is_current = edit_settings.is_current(target)
        switch = None if target.is_server else edit_settings.off_switch(target)
    except (InputError, OSError) as error:
        description = f"{target.file} cannot be used: {_cause(error)}"
        return Problem(target.client, description, _remedy(target), fixable=False)
    if is_current and switch:
        description = f"{switch} in {target.file} turns every hook off"
        return Problem(target.client, description, "remove that setting", fixable=False)
    if is_current:
        return None
    lack = f"{target.file} lacks the {target.entry.label} of this installation"
    return Problem(target.client, lack, f"run `git mem init --agent {target.client}`", fixable=True)


def _left_alone(target: Target, error: Exception) -> str:
    return f"{target.file} was left alone: {_cause(error)}"


def _remedy(target: Target) -> str:
    return f"mend it, then run `git mem init --agent {target.client}`"


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error)
