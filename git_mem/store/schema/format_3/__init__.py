"""Store format 3, a part to a module. It is not released yet, so it may still change."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    pass
