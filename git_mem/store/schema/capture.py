"""Format 1: the turns that have been compressed, and imported prompts."""

from sqlite_utils import Database

from git_mem.model import COMMIT_SOURCE


def create(db: Database) -> None:
    turns = db.create_table(
        "turns",
        {
            "id": int,
            "project_id": int,
            "key": str,
            "line": str,
            "opening": str,
            "events": int,
            "refs": str,
        },
        pk="id",
        not_null=["project_id", "key", "line", "opening", "events", "refs"],
    )
    turns.create_index(["key"])
    turns.create_index(["opening"])
    prompts = db.create_table(
        "prompts",
        {"id": int, "project_id": int, "key": str, "session": str, "created_at": str, "text": str},
        pk="id",
        not_null=["project_id", "key", "created_at", "text"],
    )
    prompts.create_index(["key"])
    # An agent's start must find the latest notes without walking a long history of commits.
    db.execute(
        "CREATE INDEX observations_not_from_commits ON observations (project_id, created_at) "
        f"WHERE source != '{COMMIT_SOURCE}'"
    )
