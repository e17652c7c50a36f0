"""Store format 3, a part to a module. It is not released yet, so it may still change."""

from sqlite_utils import Database

from git_mem.store.schema.format_3 import (
    former_fingerprints,
    going_back,
    hidden_ids,
    kinds,
    landing_times,
    lessons,
    progress,
    requests,
    reviews,
    sharing,
    standing_notes,
    ties,
    unconfirmed_notes,
    unfinished_erasures,
)


def upgrade(db: Database) -> None:
    hidden_ids.upgrade(db)  # first, before anything copies one
    former_fingerprints.upgrade(db)
    going_back.upgrade(db)
    unconfirmed_notes.upgrade(db)
    unfinished_erasures.upgrade(db)
    kinds.upgrade(db)
    sharing.upgrade(db)
    ties.upgrade(db)
    lessons.upgrade(db)
    reviews.upgrade(db)
    requests.upgrade(db)
    landing_times.upgrade(db)
    progress.upgrade(db)
    standing_notes.upgrade(db)
