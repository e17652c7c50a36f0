"""Format 1: what staleness has seen of the trunk, and the journal of renamed projects."""

from sqlite_utils import Database


def create(db: Database) -> None:
    db.execute(
        """CREATE TABLE watches (
            ref INTEGER, path TEXT, baseline TEXT NOT NULL, fate TEXT, PRIMARY KEY (ref, path)
        ) WITHOUT ROWID"""
    )
    db.execute(
        """CREATE TRIGGER watches_go_with_their_file AFTER DELETE ON memory_files
        BEGIN DELETE FROM watches WHERE ref = old.ref AND path = old.path; END"""
    )
    db.create_table("samples", {"blob": str, "lines": bytes}, pk="blob", not_null=["lines"])
    db.execute(
        """CREATE TABLE followed_commits (
            project_id INTEGER, "commit" TEXT, PRIMARY KEY (project_id, "commit")
        ) WITHOUT ROWID"""
    )
    # `before` has the rows of `projects` that a renaming changed, and `added` those that it made.
    db.create_table(
        "renamings",
        {"id": int, "at": str, "steps": str, "before": str, "added": str},
        pk="id",
        not_null=["at", "steps", "before", "added"],
    )
