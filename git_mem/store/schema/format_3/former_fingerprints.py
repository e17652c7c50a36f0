"""Format 3: no table of the fingerprints that a teammate with store format 1 would send."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("DROP TABLE former_fingerprints")
