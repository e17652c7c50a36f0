"""Users' prompts that an import brought. Unlike raw events, they are kept."""

from collections.abc import Callable

from git_mem.redact import redact
from git_mem.store.database import Store
from git_mem.store.projects import FAMILY
from git_mem.store.validation import MOST_CHARACTERS, digest
from git_mem.text import shorten, storable


def add_if_new(
    store: Store,
    project_id: int,
    *,
    session: str | None,
    text: str,
    created_at: str,
    key: str | None = None,
) -> bool:
    """Store a prompt, redacted, unless the project has it or nothing is left of it."""
    words = shorten(redact(storable(text)).strip(), MOST_CHARACTERS)
    session = session and redact(storable(session))
    identity = digest(storable(key) if key else f"{session}\0{created_at}\0{words}")
    known = f"SELECT 1 FROM prompts WHERE key = ? AND +project_id IN {FAMILY}"
    if not words or store.row(known, [identity, project_id]):
        return False
    store.insert(
        "prompts",
        project_id=project_id,
        key=identity,
        session=session,
        created_at=created_at,
        text=words,
    )
    return True


def censor(store: Store, project_id: int, edit: Callable[[str], str]) -> None:
    """Pass a project's prompts through `edit`. Keys stay, so no import brings the text back."""
    for row in store.rows(
        f"SELECT id, text FROM prompts WHERE project_id IN {FAMILY}", [project_id]
    ):
        text = edit(row["text"])
        if text != row["text"]:
            store.update("prompts", row["id"], text=text)
