"""Format 1: tables for spending."""

from sqlite_utils import Database


def create(db: Database) -> None:
    """None yet."""
