"""Format 3: what is due to be counted or mirrored, and rules as lessons."""

from sqlite_utils import Database

_CHANGES = {
    "added": ("INSERT", "new"),
    "changed": ("UPDATE OF turns, history, archived_at, superseded_by, project_id", "new"),
    "removed": ("DELETE", "old"),
}


def upgrade(db: Database) -> None:
    db.execute("CREATE TABLE uncounted (project_id INTEGER PRIMARY KEY)")
    db.execute(
        "INSERT INTO uncounted SELECT DISTINCT project_id FROM observations WHERE kind = 'turn'"
    )
    for name, (change, row) in _CHANGES.items():
        db.execute(
            f"""CREATE TRIGGER turn_{name} AFTER {change} ON observations
            WHEN {row}.kind = 'turn' AND {row}.received_from IS NULL BEGIN
                INSERT INTO uncounted SELECT {row}.project_id
                WHERE {row}.project_id NOT IN (SELECT project_id FROM uncounted);
            END"""
        )
    db.execute(
        """CREATE TABLE mirrored_folders (
            project_id INTEGER, prefix TEXT, state TEXT, PRIMARY KEY (project_id, prefix)
        ) WITHOUT ROWID"""
    )
    db.execute(
        """UPDATE observations SET lesson = json_object(
            'when', 'always', 'accepted', json('false'),
            'citations', json_array(json_object('uid', uid, 'session', coalesce(session, ''))))
        WHERE kind = 'rule'"""
    )
    # A rule belongs to the project. `branch` still says where it was stated.
    name = "observations_keep_provenance"
    (guard,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", [name]).fetchone()
    db.execute(f"DROP TRIGGER {name}")
    db.execute(
        """UPDATE observations SET line_id = NULL, awaits = 0, vetoed = 0,
            project = (SELECT name FROM projects WHERE id = project_id)
        WHERE kind = 'rule' AND line_id IS NOT NULL AND merged_into_project IS NULL"""
    )
    db.execute(guard)
