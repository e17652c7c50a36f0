"""Format 3: the items of `review` that the user has answered by leaving their memories be."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # An item's id is a digest of its one or two memories' text, and so goes with either.
    db.execute(
        """CREATE TABLE settled_items (
            item TEXT PRIMARY KEY, first_id INTEGER NOT NULL, last_id INTEGER NOT NULL
        )"""
    )
    db.execute(
        """CREATE TRIGGER settled_items_go_with_their_memory AFTER DELETE ON observations BEGIN
            DELETE FROM settled_items WHERE old.id IN (first_id, last_id);
        END"""
    )
