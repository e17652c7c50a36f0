"""Which of our entries goes into which of a client's files."""

import os

from git_mem import clients, config, isolation
from git_mem.clients import contract
from git_mem.clients.contract import Client
from git_mem.frozen import Frozen
from git_mem.setup.agents import hook_commands
from git_mem.setup.agents.entries import HooksEntry, ScriptEntry, ServerEntry, SettingsEntry

SERVER = "git-mem"
PLUGIN = "git-mem@git-mem"
LOCAL_SETTINGS = ".claude/settings.local.json"


class Target(Frozen):
    """One entry, and the file that holds it."""

    client: str
    file: str
    checkout: str | None  # the main checkout that it serves; None if it serves the whole user
    is_server: bool

    @property
    def adapter(self) -> Client:
        return clients.named(self.client)

    @property
    def is_local(self) -> bool:
        """Whether the file is in the checkout."""
        return self.checkout is not None and not self.is_server

    @property
    def entry(self) -> SettingsEntry:
        flags = isolation.flags()
        if self.is_server:
            client = self.adapter
            defaults = (client.server_defaults(), client.file_defaults())
            return ServerEntry(self.server_keys, self._launch(flags), *defaults)
        return self._hooks(flags)

    @property
    def sound_entries(self) -> list[SettingsEntry]:
        """Each that starts this installation, whatever the environment in which `init` ran."""
        if self.is_server:
            launches = map(self._launch, isolation.EVERY_CHOICE)
            return [ServerEntry(self.server_keys, launch) for launch in launches]
        # Without the hooks that have matchers, calls are still placed, if less directly.
        return [self._hooks(flags, with_matchers=False) for flags in isolation.EVERY_CHOICE]

    @property
    def server_keys(self) -> tuple[str, ...]:
        keys = (self.adapter.servers_key, SERVER)
        return ("projects", self.checkout.replace(os.sep, "/"), *keys) if self.checkout else keys

    @property
    def _hook_arguments(self) -> list[str]:
        """The user's hook differs from a repository's, so that only one claims an event."""
        if self.client == "claude" and not self.is_local:
            return ["hook", self.client, "--global"]
        return ["hook", self.client]

    def _launch(self, flags: list[str]) -> dict[str, object]:
        return self.adapter.server(_words(flags, "mcp"))

    def _hooks(self, flags: list[str], *, with_matchers: bool = True) -> SettingsEntry:
        command = hook_commands.for_each_shell(_words(flags, *self._hook_arguments))
        client = self.adapter
        if client.hooks_form == contract.SCRIPT:
            return ScriptEntry(client.script(command))
        matchers = dict(client.matchers) if with_matchers else {}
        handlers = {event: client.handler(event, command) for event in (*client.events, *matchers)}
        return HooksEntry(handlers, client.hooks_form == contract.GROUPED, matchers)


def targets(client: str, checkout: str | None, *, local_hooks: bool) -> list[Target]:
    """Where a client's hooks and server go. Only Claude Code may be given a `checkout`."""
    adapter = clients.named(client)
    server = Target(client, adapter.server_file(), checkout, is_server=True)
    if checkout and local_hooks:
        return [local_target(checkout), server]
    return [Target(client, adapter.hooks_file(), None, is_server=False), server]


def local_target(checkout: str) -> Target:
    file = os.path.join(checkout, *LOCAL_SETTINGS.split("/"))
    return Target("claude", file, checkout, is_server=False)


def _words(flags: list[str], *arguments: str) -> list[str]:
    return [config.interpreter(), *isolation.arguments(flags), *arguments]
