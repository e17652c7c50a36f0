"""Which worktree an MCP call comes from. A conversation moves, and its server does not."""

from collections.abc import Sequence

from git_mem import clients
from git_mem.capture import queue
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.in_hook.spool import tag
from git_mem.capture.in_hook.whereabouts import Position, Whereabouts
from git_mem.frozen import Frozen
from git_mem.git.gitdir import GitDir
from git_mem.workspace import Workspace


class Caller(Frozen):
    """What a client lets its server know of one call. Any of it may be empty."""

    client_name: str
    session: str
    call_id: str
    arguments: Json


class CallPlaces(Frozen):
    """The worktrees that a call may have come from. With none, it is the server's own."""

    roots: tuple[str, ...] = ()
    is_announced: bool = False  # a hook named this very call

    @property
    def is_ambiguous(self) -> bool:
        return len(self.roots) > 1


def places(server: Workspace, caller: Caller) -> CallPlaces:
    whereabouts = Whereabouts(queue.spool_of(server))
    announced = whereabouts.take_announcement(caller.call_id) if caller.call_id else ""
    if announced:
        return CallPlaces(_still_there(server, [announced]), is_announced=True)
    if not any(_is_client(name, caller) for name in clients.NAMES):
        return CallPlaces()  # no hook has noted where it is
    agents = possible_callers(whereabouts.positions(), caller, server.repo.root)
    return CallPlaces(_still_there(server, [agent.root for agent in agents]))


def possible_callers(
    positions: Sequence[Position], caller: Caller, server_root: str
) -> list[Position]:
    """The agents of the call's conversation; if that is unknown, of any that this server may serve.

    Claude Code's server goes on naming its first conversation after another has taken its place.
    """
    agents = [each for each in positions if _is_client(each.client, caller)]
    named = [each for each in agents if caller.session and each.session == tag(caller.session)]
    return named or [each for each in agents if each.is_busy and each.began in ("", server_root)]


def _is_client(name: str, caller: Caller) -> bool:
    greeting = clients.named(name).mcp_name if name in clients.NAMES else ""
    return bool(greeting) and greeting in caller.client_name.lower()


def _still_there(server: Workspace, roots: Sequence[str]) -> tuple[str, ...]:
    found = []
    for root in sorted(set(roots)):
        tree = GitDir.around(root)
        if tree and (tree.root, tree.common_dir) == (root, server.repo.common_dir):
            found.append(root)
    return tuple(found)
