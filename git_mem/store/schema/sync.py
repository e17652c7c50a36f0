"""Format 1: tables for sync."""

from sqlite_utils import Database


def create(db: Database) -> None:
    """None yet."""
