"""Format 2: the fingerprints that format 1, which redacted differently, gives the same records."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # A row outlasts its memory, and then belongs to the tombstone. It is never sent.
    db.execute(
        """CREATE TABLE former_fingerprints (
            fingerprint TEXT, uid TEXT, PRIMARY KEY (fingerprint, uid)
        ) WITHOUT ROWID"""
    )
