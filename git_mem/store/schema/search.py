"""Format 1: the text index."""

from sqlite_utils import Database


def create(db: Database) -> None:
    db.execute(
        "CREATE VIRTUAL TABLE keywords USING fts5"
        "(title, body, files, tokenize = 'porter unicode61 remove_diacritics 2')"
    )
