"""Where a clone's trunk stood before each shallow fetch that cut it off from its past."""

import json

from git_mem.git.gitdir import is_object_id
from git_mem.store.database import Store, json_list


def load(store: Store, clone_id: int) -> list[list[str]]:
    """The trunk's tips before each gap, oldest first."""
    row = store.row("SELECT history_gaps FROM clones WHERE id = ?", [clone_id])
    gaps = []
    for tips in json_list(row[0] if row else None):
        if isinstance(tips, list) and all(is_object_id(str(tip)) for tip in tips):
            gaps.append(tips)
    return gaps


def save(store: Store, clone_id: int, gaps: list[list[str]]) -> None:
    store.update("clones", clone_id, history_gaps=json.dumps(gaps))
