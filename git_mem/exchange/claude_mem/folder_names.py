"""Joining claude-mem's projects, named for folders, to repositories named for their remotes."""

import os

from git_mem.exchange.claude_mem.rows import SOURCE
from git_mem.model import Project
from git_mem.store import projects, renaming
from git_mem.store.database import Store
from git_mem.store.projects import normalise_name
from git_mem.store.renaming import MERGE, RenameStep


def join(store: Store) -> list[str]:
    """Merge each that has no repository into the only one in a folder of its name. Says which."""
    notes = []
    with store.transaction():
        owners = _owners_by_folder(store)
        for project in projects.every(store):
            candidates = owners.get(normalise_name(project.name), set())
            if len(candidates) != 1 or project in candidates:
                continue
            (owner,) = candidates
            size = renaming.size_of(store, project)
            if size.is_repository or not renaming.has_source(store, project, SOURCE):
                continue
            step = RenameStep(MERGE, project.name, owner.name, size.observations, size.summaries)
            with renaming.journalled(store, [step]):
                renaming.merge(store, project, owner)
            notes.append(
                f"claude-mem's project {project.name} joined {owner.name}, whose folder has that "
                "name; `git mem migrate-names --undo` parts them"
            )
    return notes


def _owners_by_folder(store: Store) -> dict[str, set[Project]]:
    owners: dict[str, set[Project]] = {}
    for clone in projects.clones(store):
        name = normalise_name(os.path.basename(clone.folder))
        owners.setdefault(name, set()).add(projects.get(store, clone.project_id))
    return owners
