"""The user's personal notes. They are kept as a project that every other one sees."""

from git_mem.model import PERSONAL_ID, Place, Project
from git_mem.store.database import Store

# No repository's project has this name, since theirs are in lower case and have no spaces.
PROJECT = Project(id=PERSONAL_ID, uid="personal", name="Personal notes", remote=None)


def place(store: Store) -> Place:
    """Call it in a transaction."""
    store.run(
        "INSERT OR IGNORE INTO projects (id, uid, name) VALUES (?, ?, ?)",
        [PROJECT.id, PROJECT.uid, PROJECT.name],
    )
    return Place(project_id=PROJECT.id, project=PROJECT.name)


def beside(store: Store, projects: tuple[int, ...]) -> tuple[int, ...]:
    """`projects`, and this one if it has any notes: queries of one project are quicker."""
    has_notes = store.row("SELECT 1 FROM observations WHERE project_id = ? LIMIT 1", [PERSONAL_ID])
    if has_notes and PERSONAL_ID not in projects:
        return (*projects, PERSONAL_ID)
    return projects
