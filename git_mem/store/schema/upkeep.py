"""Format 1: tables for upkeep."""

from sqlite_utils import Database


def create(db: Database) -> None:
    """None yet."""
