"""Archiving the memories of turns that were filed, and that the user then took back."""

from collections import Counter
from collections.abc import Collection

from git_mem import dates
from git_mem.model import Ref
from git_mem.store import reading, turns, writing
from git_mem.store.turns import Receipt
from git_mem.store.validation import digest
from git_mem.workspace import Workspace


def take_back(workspace: Workspace, keys: Collection[str]) -> None:
    """`keys` are those of a conversation's rewound turns.

    A rewind may leave the files as they are, so the checkout tells whether edits still hold.
    """
    store, project_id = workspace.store, workspace.project.id
    rewound = Counter[Ref]()
    for key in keys:
        rewound.update(
            {r for each in turns.receipts(store, project_id, key, key) for r in each.refs}
        )
    for memory in reading.get(store, list(rewound)):
        has_worked = memory.files_modified or any(turn.commits for turn in memory.turns)
        is_vouched_for = memory.pinned or memory.edited_fields
        if has_worked or is_vouched_for or len(memory.turns) > rewound[memory.ref]:
            continue
        # Only once, so that `archive --undo` lasts.
        done = digest(f"rewound {memory.uid}")
        if not (memory.ref.is_summary or turns.has(store, project_id, done)):
            with store.transaction():
                turns.add(store, project_id, Receipt(done, "", done, events=1))
                writing.mark(store, [memory.ref], archived_at=memory.archived_at or dates.now())
