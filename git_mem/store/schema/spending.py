"""Format 1: what language models have cost, and which of them refused to answer."""

from sqlite_utils import Database


def create(db: Database) -> None:
    db.create_table(
        "spending",
        {"day": str, "provider": str, "model": str, "calls": int, "tokens": int, "at": str},
        pk=("day", "provider", "model"),
        not_null=["calls", "tokens", "at"],
    )
    db.create_table(
        "refusals", {"setup": str, "cause": str, "at": str}, pk="setup", not_null=["cause", "at"]
    )
