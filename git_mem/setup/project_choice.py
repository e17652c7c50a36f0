"""Which project a repository belongs to: what `init` says of it, and choosing another."""

import os
from collections.abc import Iterator
from contextlib import suppress

from git_mem.errors import GitError
from git_mem.git import addresses, history, objects, remotes
from git_mem.git.repository import Repository
from git_mem.model import Project
from git_mem.store import commits, projects, writing
from git_mem.store.commits import FOR_GOOD
from git_mem.store.projects import Clone
from git_mem.store.renaming import MERGE
from git_mem.text import some_of
from git_mem.upkeep import rename_projects
from git_mem.workspace import PROJECT_KEY, Workspace

_MOST_NAMED = 3


def describe(workspace: Workspace) -> Iterator[str]:
    """The other clones that share the project, or else the projects that it resembles."""
    others = [clone for clone in _other_clones(workspace) if _is_on_disk(clone)]
    if others:
        folders = some_of([clone.folder for clone in others], _MOST_NAMED)
        yield f"It has joined {folders} in that project, so they share their memories."
        yield "To make it a project of its own, run `git mem init --project NEW_NAME`."
        return
    for project, likeness in _resembled(workspace)[:_MOST_NAMED]:
        yield f"It resembles the project {project.name}, {likeness}, but is kept apart."
        yield f"To share their memories, run `git mem init --project {project.name}`."


def choose(workspace: Workspace, name: str) -> tuple[Workspace, list[str]]:
    """Move the clone to the project with this name, which need not exist. Says what it did."""
    store = workspace.store
    old = workspace.project
    with store.transaction():
        if projects.named(store, name) == old:
            return workspace, []
        move = _leave if _other_clones(workspace) else _take_along
        said = move(workspace, name)
    chosen = Workspace.at(workspace.repo, workspace.settings)
    workspace.repo.configure(PROJECT_KEY, chosen.project.uid)
    return chosen, [said]


def _leave(workspace: Workspace, name: str) -> str:
    """The other clones keep the project, with everything that is in it."""
    store = workspace.store
    old = workspace.project
    remote = remotes.address(workspace.settings, workspace.repo.root)
    target = projects.named(store, name)
    if target is None:
        target = projects.create(store, rename_projects.valid_name(name), remote)
    projects.start_afresh(store, workspace.clone, target)
    theirs = [address for address, project in projects.remotes(store) if project == old]
    if theirs and old.remote not in theirs:  # this clone's new remote had taken its place
        projects.set_remote(store, old, theirs[0])
    return f"Left the project {old.name}, which keeps the memories made so far."


def _take_along(workspace: Workspace, name: str) -> str:
    """No other clone has the project, so it is renamed or merged, memories and all."""
    store = workspace.store
    old = workspace.project
    (step,) = rename_projects.plan(store, old.name, name)
    target = projects.named(store, step.new)
    if step.action == MERGE and target:
        _hide_commits_known_to(workspace, target)
    rename_projects.apply(store, [step])
    return f"{old.name} is now {step.new}; `git mem migrate-names --undo` reverses that."


def _hide_commits_known_to(workspace: Workspace, target: Project) -> None:
    """A fork has read the same history as its original, and one memory of each commit is enough."""
    store = workspace.store
    ours = commits.mined_on_trunk(store, workspace.clone.id)
    theirs = commits.like(store, target, [memory.commit for memory in ours])
    known = {memory.commit for memory in theirs if memory.on_trunk}
    writing.mark(store, [memory.ref for memory in ours if memory.commit in known], dropped=FOR_GOOD)


def _other_clones(workspace: Workspace) -> list[Clone]:
    every = projects.clones(workspace.store, workspace.project)
    return [clone for clone in every if clone.path != workspace.clone.path]


def _resembled(workspace: Workspace) -> list[tuple[Project, str]]:
    store = workspace.store
    repo = workspace.repo
    found: dict[Project, str] = {}
    for remote in remotes.names(workspace.settings):
        wanted = addresses.of_remote(workspace.settings, remote, repo.root)
        for project in projects.every(store):
            if project.remote and addresses.canonical(project.remote) in wanted:
                found.setdefault(project, f"which is at its remote {remote}")
    strangers = [clone for clone in projects.clones(store) if clone.id != workspace.clone.id]
    roots = history.roots(repo) if strangers else []
    for clone in filter(_is_on_disk, strangers):
        path = clone.path or ""
        with suppress(GitError):
            if objects.existing(Repository(path, path, path), roots):
                project = projects.get(store, clone.project_id)
                found.setdefault(project, f"whose clone {clone.folder} has the same first commit")
    found.pop(workspace.project, None)
    return list(found.items())


def _is_on_disk(clone: Clone) -> bool:
    return os.path.isdir(clone.path or "")
