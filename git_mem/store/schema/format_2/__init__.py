"""Store format 2, a part to a module. It is released, so none of them may change."""

from sqlite_utils import Database

from git_mem.store.schema.format_2 import (
    adoption_columns,
    corrections,
    failed_commands,
    followed_notes,
    former_fingerprints,
    memory_columns,
    shallow_clones,
    start_up,
    successions,
    sync_tables,
)


def upgrade(db: Database) -> None:
    memory_columns.upgrade(db)
    failed_commands.upgrade(db)
    adoption_columns.upgrade(db)
    former_fingerprints.upgrade(db)
    start_up.upgrade(db)
    shallow_clones.upgrade(db)
    sync_tables.upgrade(db)
    followed_notes.upgrade(db)
    corrections.upgrade(db)
    successions.upgrade(db)
