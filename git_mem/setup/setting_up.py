"""`git mem init`: everything that a repository needs, in an order that is safe to repeat."""

from collections.abc import Iterator
from dataclasses import dataclass

from git_mem import aftermath
from git_mem.adoption import hindsight
from git_mem.adoption.mining import mine
from git_mem.adoption.reconcile import reconcile
from git_mem.exchange import folder_names
from git_mem.folders import lifecycle
from git_mem.folders.options import MODES
from git_mem.setup.agents import registration
from git_mem.setup.hooks import installing
from git_mem.text import count
from git_mem.workspace import Workspace


@dataclass(frozen=True)
class Wishes:
    history: bool = True
    folders: str | None = None  # None keeps the present mode
    agents: tuple[str, ...] = ()


def set_up(workspace: Workspace, wishes: Wishes, consent: installing.Consent) -> Iterator[str]:
    """Yields a line as each step is done, so that a failure leaves a true account."""
    sight, outcome = reconcile(workspace)
    yield f"Project {workspace.project.name}, with trunk {sight.trunk}."
    yield f"Its memories are kept in {workspace.store.home}."
    yield from (f"{sentence}." for sentence in folder_names.join(workspace.store))
    if outcome.changes:
        yield f"Caught up: {outcome}."
    if wishes.history and (mined := mine(workspace)):
        yield f"Read {count(mined, 'commit')} from the history of {sight.trunk}."
    hindsight.mark_stale(workspace)
    mode = wishes.folders or workspace.settings.choice("folders", MODES)
    if wishes.folders or mode != "off":
        yield from lifecycle.enable(workspace, mode)
    # Which hooks are needed depends on the folder mode.
    workspace = workspace.with_settings(workspace.repo.settings())
    yield from installing.install(workspace.repo, consent)
    for agent in dict.fromkeys([*wishes.agents, *registration.registered(workspace)]):
        yield from registration.register(workspace, agent)
    aftermath.after_change(workspace)
