"""`git mem init`: everything that a repository needs, in an order that is safe to repeat."""

from collections.abc import Iterator
from dataclasses import dataclass

from git_mem import aftermath
from git_mem.adoption.mining import mine
from git_mem.adoption.reconcile import reconcile
from git_mem.setup.agents import registration
from git_mem.setup.hooks import installing
from git_mem.text import count
from git_mem.vectors import indexing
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
    if outcome.changes:
        yield f"Caught up: {outcome}."
    if wishes.history and (mined := mine(workspace)):
        yield f"Read {count(mined, 'commit')} from the history of {sight.trunk}."
    # The hooks depend on the folder mode, which is why they follow it.
    workspace = workspace.with_settings(workspace.repo.settings())
    yield from installing.install(workspace.repo, consent)
    for agent in dict.fromkeys([*wishes.agents, *registration.registered(workspace)]):
        yield from registration.register(workspace, agent)
    yield from _announce_the_model(workspace)
    aftermath.after_change(workspace)


def _announce_the_model(workspace: Workspace) -> Iterator[str]:
    if workspace.settings.flag("semantic"):
        health = indexing.health(workspace.store, workspace.settings)
        if not health.downloaded:
            yield (
                f"The embedding model {health.model} will be downloaded once, in the background. "
                "Until then search is by keyword; `git config mem.semantic false` keeps it so."
            )
