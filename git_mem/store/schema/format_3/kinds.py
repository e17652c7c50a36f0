"""Format 3: a memory's kind, and what took place in its turns."""

import json

from sqlite_utils import Database

from git_mem import voices
from git_mem.frozen import replace
from git_mem.model import Draft
from git_mem.store import format_2_text
from git_mem.turn import UNKNOWN, USER, Part, Turn

# SQLite uses the index only for this very expression, which `store.start_up` repeats.
_WORTH = """CASE
    WHEN kind = 'commit' AND type = 'decision' AND (title LIKE 'adr%' OR title LIKE 'decision%')
        THEN 5
    WHEN kind = 'commit' THEN 7
    WHEN kind IN ('turn', 'foreign') THEN CASE
        WHEN type = 'decision' THEN 5
        WHEN type = 'discovery' AND files_modified = '[]' AND facts = '[]'
            AND NOT instr(concepts, '"gotcha"') THEN 8
        ELSE 6 END
    WHEN type = 'decision' OR instr(concepts, '"gotcha"')
        THEN CASE WHEN source IN ('manual', 'mcp') THEN 1 ELSE 3 END
    WHEN source IN ('manual', 'mcp') THEN 2
    ELSE 4 END"""
# A turn's prompt was carried to each repository that it worked in.
_IS_IN_ANOTHER_PROJECT = """EXISTS (
    SELECT 1 FROM observations other WHERE other.session = m.session
    AND +other.project_id != m.project_id AND +other.created_at = m.created_at)"""
_MAY_BE_A_MODELS = "EXISTS (SELECT 1 FROM spending WHERE day >= date(m.created_at, '-1 day'))"


def upgrade(db: Database) -> None:
    db.conn.create_function("format_2_kind", 2, format_2_text.kind_of)
    db.execute("DROP INDEX IF EXISTS observations_by_worth")
    for table in ("observations", "session_summaries"):
        db.execute(f"ALTER TABLE {table} ADD COLUMN kind TEXT NOT NULL DEFAULT 'note'")
        db.execute(f"UPDATE {table} SET kind = format_2_kind(source, key)")
    db.execute("ALTER TABLE observations ADD COLUMN turns TEXT NOT NULL DEFAULT '[]'")
    _read_turns(db)
    _demote_false_rules(db)
    _keep_own_requests(db)
    db.execute(
        f"CREATE INDEX observations_by_worth ON observations (project_id, {_WORTH}, created_at)"
    )
    db.execute("CREATE TABLE private_conversations (session TEXT PRIMARY KEY) WITHOUT ROWID")


def _read_turns(db: Database) -> None:
    sql = f"""SELECT *, {_IS_IN_ANOTHER_PROJECT} AS elsewhere, {_MAY_BE_A_MODELS} AS by_a_model
        FROM observations m WHERE kind = 'turn'"""
    rules: dict[str, list[str]] = {}
    for rule in db.query("SELECT session, narrative FROM observations WHERE kind = 'rule'"):
        rules.setdefault(rule["session"], []).append(rule["narrative"])
    for row in list(db.query(sql)):
        draft = format_2_text.upgraded(
            Draft(
                title=row["title"],
                source=row["source"],
                key=row["key"],
                subtitle=row["subtitle"],
                narrative=row["narrative"],
                facts=tuple(json.loads(row["facts"])),
                files_read=tuple(json.loads(row["files_read"])),
                files_modified=tuple(json.loads(row["files_modified"])),
            ),
            rules.get(row["session"], ()),
        )
        turn = replace(draft.turns[0], touched_another_repository=bool(row["elsewhere"]))
        if row["by_a_model"]:
            turn = _without_the_users_name(turn)
        # To change a pinned memory's text would end the pin.
        narrative = row["narrative"] if row["pinned_here"] else draft.narrative
        db.execute(
            "UPDATE observations SET turns = ?, narrative = ? WHERE id = ?",
            [json.dumps([turn.as_json()], ensure_ascii=False), narrative, row["id"]],
        )


def _demote_false_rules(db: Database) -> None:
    """One that the user has pinned or edited since is theirs, whoever first said it."""
    rules = """SELECT * FROM observations
        WHERE kind = 'rule' AND NOT pinned_here AND history = '[]'"""
    turns = "SELECT subtitle FROM observations WHERE session = ? AND kind = 'turn'"
    for row in list(db.query(rules)):
        subtitles = "\n".join(turn["subtitle"] for turn in db.query(turns, [row["session"]]))
        rule = Draft(title=row["title"], narrative=row["narrative"])
        talk = format_2_text.demoted(rule, subtitles.split("\n"))
        if talk:
            told = json.dumps([turn.as_json() for turn in talk.turns], ensure_ascii=False)
            db.execute(
                "UPDATE observations SET kind = ?, type = ?, turns = ? WHERE id = ?",
                [talk.kind, talk.type, told, row["id"]],
            )


def _keep_own_requests(db: Database) -> None:
    """A summary's request is told as the user's. The whole prompt stays with its turn."""
    sql = """SELECT id, request FROM session_summaries
        WHERE kind = 'turn' AND NOT pinned_here AND history = '[]'"""
    for row in list(db.query(sql)):
        parts = voices.of(row["request"])
        if any(part.speaker != USER for part in parts):
            request = voices.request_in(parts)
            db.execute(
                "UPDATE session_summaries SET request = ? WHERE id = ?", [request, row["id"]]
            )


def _without_the_users_name(turn: Turn) -> Turn:
    """A model wrote a subtitle of its own, where capture otherwise put the prompt."""
    first, *rest = turn.parts or [Part(UNKNOWN, "")]
    if first.speaker != USER:
        return turn
    return replace(turn, parts=(Part(UNKNOWN, first.text), *rest))
