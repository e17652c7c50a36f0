"""Format 1: projects, their clones and lines, and the evidence for adoption."""

from sqlite_utils import Database


def create(db: Database) -> None:
    _projects(db)
    _lines(db)
    _checkpoints(db)


def _projects(db: Database) -> None:
    # A renamed or merged project keeps its row, which then points at its successor.
    projects = db.create_table(
        "projects",
        {"id": int, "uid": str, "name": str, "remote": str, "alias_of": int},
        pk="id",
        not_null=["uid", "name"],
    )
    projects.create_index(["uid"], unique=True)
    projects.create_index(["name"], unique=True)
    clones = db.create_table(
        "clones",
        {"id": int, "uid": str, "project_id": int, "path": bytes, "seen": str, "news": str},
        pk="id",
        not_null=["uid", "project_id"],
    )
    clones.create_index(["uid"], unique=True)


def _lines(db: Database) -> None:
    lines = db.create_table(
        "lines",
        {
            "id": int,
            "uid": str,
            "project_id": int,
            "clone_id": int,
            "name": str,
            "worktree": bytes,
            "tip": str,
            "undone_seq": int,
            "created_at": str,
            "gone_at": str,
        },
        pk="id",
        not_null=["uid", "project_id", "name", "undone_seq", "created_at"],
        defaults={"undone_seq": 0},
    )
    lines.create_index(["uid"], unique=True)
    lines.create_index(["clone_id", "gone_at"])
    lines.create_index(["name"])
    ledger = db.create_table(
        "ledger",
        {
            "id": int,
            "action": str,
            "line_id": int,
            "clone_id": int,
            "how": str,
            "evidence": str,
            "commit": str,
            "via": str,
            "at": str,
        },
        pk="id",
        not_null=["action", "how", "evidence", "at"],
    )
    ledger.create_index(["line_id"])
    ledger.create_index(["commit"])
    db.create_table(
        "squashes",
        {"worktree": bytes, "head": str, "details": str},
        pk="worktree",
        not_null=["head"],
    )


def _checkpoints(db: Database) -> None:
    checkpoints = db.create_table(
        "checkpoints",
        {
            "id": int,
            "line_id": int,
            "seq": int,
            "tip": str,
            "base": str,
            "time": int,
            "subject": str,
            "remote": bool,
            "seen_at": float,
            "squashed_as": str,
            "recheck_by": int,
            "verdict": str,
            "verdict_by": int,
            "verdict_commit": str,
            "verdict_details": str,
            "undo": str,
        },
        pk="id",
        not_null=["line_id", "seq", "tip", "time", "subject", "seen_at"],
    )
    for column in ("line_id", "tip", "squashed_as", "recheck_by", "verdict_commit", "undo"):
        checkpoints.create_index([column])
    db.execute(
        """CREATE TABLE checkpoint_paths (
            checkpoint_id INTEGER, path TEXT, before TEXT NOT NULL, after TEXT NOT NULL,
            PRIMARY KEY (checkpoint_id, path)
        ) WITHOUT ROWID"""
    )
    db.table("checkpoint_paths").create_index(["path"])
    carried = db.create_table(
        "carried",
        {"carrier_id": int, "checkpoint_id": int, "commit": str},
        pk=("carrier_id", "checkpoint_id"),
    )
    carried.create_index(["checkpoint_id"])
