"""Checkpoints: tips of lines, kept with their changes so that they outlive branches and gc."""

import json
import time
from collections.abc import Iterable, Mapping

from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.store.database import EACH, Row, Store, each, json_list
from git_mem.store.projects import FAMILY

ANY_CLONE = 0

_IN_PROJECT = f"(SELECT project_id FROM lines WHERE id = c.line_id) IN {FAMILY}"
_NOT_LANDED = "c.verdict IS NOT 'landed'"
_STILL_MATTERS = """NOT EXISTS (SELECT 1 FROM checkpoints later
    WHERE later.line_id = c.line_id AND later.seq > c.seq AND +later.verdict = 'landed')"""
# Takes a list of [path, entry] pairs.
_BY_PATH = """SELECT p.checkpoint_id FROM json_each(?) j
    CROSS JOIN checkpoint_paths p ON p.path = json_extract(j.value, '$[0]')"""
_ENTRY = "json_extract(j.value, '$[1]')"


class Verdict(Frozen):
    """The last thing that happened to a checkpoint's work: it landed, or was reverted."""

    landed: bool
    commit: str
    how: str
    evidence: str
    subject: str = ""  # the digest of the commit's, so that `Revert "<subject>"` is recognised
    undo: str | None = None  # the digest of a commit that would exactly undo it


class Checkpoint(Frozen):
    line_id: int
    # Its place in the line's order. A remote tip has that of the newest local one it holds.
    seq: int
    tip: str
    base: str | None
    time: int  # when the tip was authored
    subject: str  # its digest: the text belongs to a memory, which may be forgotten
    id: int = 0
    remote: bool = False  # seen only as a remote-tracking tip
    squashed_as: str | None = None  # the commit that the hooks saw it squashed into
    # Tips of the trunk whose past is no evidence for it, as when it was written after them.
    written_after: tuple[str, ...] = ()
    is_request: bool = False  # the head of a pull or merge request
    left_behind: bool = False  # an earlier one of its line landed while this one was waiting
    verdict: Verdict | None = None
    verdict_by: int | None = None  # the clone that saw the evidence

    @property
    def ruled_out(self) -> tuple[str | None, ...]:
        """What came before the line forked says nothing about it, even if the content matches."""
        return (self.base, *self.written_after)

    @property
    def landed(self) -> bool:
        return self.verdict is not None and self.verdict.landed


def add(store: Store, checkpoint: Checkpoint, changes: Mapping[str, tuple[str, str]]) -> int:
    number = store.insert(
        "checkpoints",
        line_id=checkpoint.line_id,
        seq=checkpoint.seq,
        tip=checkpoint.tip,
        base=checkpoint.base,
        time=checkpoint.time,
        subject=checkpoint.subject,
        remote=checkpoint.remote,
        written_after=" ".join(checkpoint.written_after),
        is_request=checkpoint.is_request,
        seen_at=time.time(),
    )
    _add_paths(store, number, changes)
    return number


def _add_paths(store: Store, number: int, changes: Mapping[str, tuple[str, str]]) -> None:
    store.run_many(
        "INSERT INTO checkpoint_paths (checkpoint_id, path, before, after) VALUES (?, ?, ?, ?)",
        [(number, path, *entries) for path, entries in changes.items()],
    )


def remove(store: Store, line_id: int) -> None:
    """All of a line's."""
    its = "(SELECT id FROM checkpoints WHERE line_id = ?1)"
    store.run(f"DELETE FROM checkpoint_paths WHERE checkpoint_id IN {its}", [line_id])
    store.run(f"DELETE FROM carried WHERE carrier_id IN {its} OR checkpoint_id IN {its}", [line_id])
    store.run("DELETE FROM checkpoints WHERE line_id = ?", [line_id])


def changes(store: Store, ids: Iterable[int]) -> dict[int, dict[str, tuple[str, str]]]:
    """For each checkpoint, every path's tree entry at its base and at its tip."""
    found: dict[int, dict[str, tuple[str, str]]] = {number: {} for number in ids}
    sql = f"""SELECT checkpoint_id, path, before, after FROM checkpoint_paths
        WHERE checkpoint_id IN {EACH}"""
    for number, path, before, after in store.rows(sql, [each(found)]):
        found[number][path] = (before, after)
    return found


def with_ids(store: Store, ids: Iterable[int]) -> list[Checkpoint]:
    return _select(store, f"id IN {EACH}", [each(ids)])


def of_lines(store: Store, line_ids: Iterable[int]) -> list[Checkpoint]:
    return _select(store, f"line_id IN {EACH}", [each(line_ids)])


def latest(store: Store, line_ids: Iterable[int], *, remote: bool) -> dict[int, Checkpoint]:
    """Each line's newest checkpoint. Without `remote`, its newest local one."""
    newest = {}
    for found in sorted(of_lines(store, line_ids), key=lambda found: found.seq):
        if remote or not found.remote:
            newest[found.line_id] = found
    return newest


def recorded_tips(store: Store, tips: Iterable[str]) -> set[str]:
    return {found.tip for found in _select(store, f"tip IN {EACH}", [each(tips)])}


def reverted(store: Store, line_id: int) -> list[Checkpoint]:
    return _select(store, "line_id = ? AND +verdict = 'reverted'", [line_id])


def reverted_lines(store: Store, project: Project) -> set[int]:
    every = _select(store, f"verdict = 'reverted' AND {_IN_PROJECT}", [project.id])
    return {found.line_id for found in every}


def changing_nothing(store: Store, line_ids: Iterable[int]) -> list[Checkpoint]:
    empty = "NOT EXISTS (SELECT 1 FROM checkpoint_paths WHERE checkpoint_id = c.id)"
    return _select(store, f"line_id IN {EACH} AND {empty}", [each(line_ids)])


def at(store: Store, project: Project, tips: Iterable[str]) -> list[Checkpoint]:
    return _select(store, f"tip IN {EACH} AND {_IN_PROJECT}", [each(tips), project.id])


def next_seq(store: Store, line_id: int, seen_since: float | None = None) -> int:
    """The place of the line's first checkpoint after a moment; by default, after the present."""
    first = "SELECT min(seq) FROM checkpoints WHERE line_id = ? AND seen_at >= ?"
    last = "SELECT max(seq) FROM checkpoints WHERE line_id = ?"
    return store.number(first, [line_id, seen_since]) or store.number(last, [line_id]) + 1


def that_may_land(
    store: Store,
    project: Project,
    oids: Iterable[str],
    entries: Iterable[tuple[str, str]],
    *,
    exact: bool,
) -> list[Checkpoint]:
    """Those not yet landed that commits name, or whose paths they write.

    With `exact`, a path must be given the very content that the checkpoint has for it.
    """
    by_path = f"{_BY_PATH} WHERE p.after = {_ENTRY}" if exact else _BY_PATH
    named = each(oids)
    return _select(
        store,
        f"""(tip IN {EACH} OR squashed_as IN {EACH} OR id IN ({by_path}))
        AND {_NOT_LANDED} AND {_STILL_MATTERS} AND {_IN_PROJECT}""",
        [named, named, each(entries), project.id],
    )


def that_may_have_landed_at(
    store: Store, project: Project, commit: str, paths: Iterable[str]
) -> list[Checkpoint]:
    """Those that change any of `paths`, and are undecided or have landed at this very commit."""
    return _select(
        store,
        f"""id IN (SELECT checkpoint_id FROM checkpoint_paths WHERE path IN {EACH})
        AND (+verdict IS NULL OR +verdict_commit = ?) AND {_IN_PROJECT}""",
        [each(paths), commit, project.id],
    )


def that_may_be_reverted(
    store: Store,
    project: Project,
    *,
    restored: Iterable[tuple[str, str]],
    suspected: Iterable[tuple[str, str]],
    named: Iterable[str],
    digests: Iterable[str],
) -> list[Checkpoint]:
    """Those with a verdict that commits put back a path of, suspiciously touch, name or undo."""
    return _select(
        store,
        f"""(id IN ({_BY_PATH} WHERE p.before = {_ENTRY}) OR id IN ({_BY_PATH})
        OR verdict_commit IN {EACH} OR undo IN {EACH}) AND +verdict NOTNULL AND {_IN_PROJECT}""",
        [each(restored), each(suspected), each(named), each(digests), project.id],
    )


def judged_by(
    store: Store, clone_id: int, commits: Iterable[str] | None = None
) -> list[Checkpoint]:
    """Those whose verdict is this clone's, and rests on one of `commits` if they are given."""
    if commits is None:
        return _select(store, "verdict_by = ?", [clone_id])
    return _select(
        store, f"verdict_commit IN {EACH} AND +verdict_by = ?", [each(commits), clone_id]
    )


def landed_at(store: Store, commits: Iterable[str]) -> set[str]:
    """Those of these commits at which some checkpoint landed."""
    landed = _select(store, f"verdict_commit IN {EACH} AND +verdict = 'landed'", [each(commits)])
    return {found.verdict.commit for found in landed if found.verdict}


def unjudged(store: Store, project: Project) -> list[Checkpoint]:
    return _select(store, f"verdict IS NULL AND {_STILL_MATTERS} AND {_IN_PROJECT}", [project.id])


def backlog(store: Store, project: Project, clone_id: int) -> list[Checkpoint]:
    """Those that wait for this clone to compare them with the trunk's history."""
    return _select(
        store, f"recheck_by IN (?, ?) AND {_IN_PROJECT}", [clone_id, ANY_CLONE, project.id]
    )


def postpone(store: Store, ids: Iterable[int], clone_id: int | None) -> None:
    """Put checkpoints in a clone's backlog or, with None, take them out."""
    store.run(f"UPDATE checkpoints SET recheck_by = ? WHERE id IN {EACH}", [clone_id, each(ids)])


def set_verdict(store: Store, number: int, verdict: Verdict | None, clone_id: int) -> None:
    if verdict is None:
        store.update(
            "checkpoints",
            number,
            verdict=None,
            verdict_by=None,
            verdict_commit=None,
            verdict_details=None,
            undo=None,
            landed_at=None,
        )
        return
    store.update(
        "checkpoints",
        number,
        verdict="landed" if verdict.landed else "reverted",
        verdict_by=clone_id,
        verdict_commit=verdict.commit,
        verdict_details=json.dumps([verdict.how, verdict.evidence, verdict.subject]),
        undo=verdict.undo,
    )
    # A landing whose commit is amended or rebased is still the same one.
    sql = "UPDATE checkpoints SET landed_at = iif(?, coalesce(landed_at, ?), NULL) WHERE id = ?"
    store.run(sql, [verdict.landed, time.time(), number])
    store.announce()


def set_base(store: Store, number: int, base: str, changes: Mapping[str, tuple[str, str]]) -> None:
    store.update("checkpoints", number, base=base)
    store.run("DELETE FROM checkpoint_paths WHERE checkpoint_id = ?", [number])
    _add_paths(store, number, changes)


def leave_later_behind(store: Store, landed: Checkpoint) -> None:
    sql = "UPDATE checkpoints SET left_behind = 1 WHERE line_id = ? AND seq > ?"
    store.run(sql, [landed.line_id, landed.seq])


def set_resembled(store: Store, ids: Iterable[int], clone_id: int) -> None:
    """Note that this clone's trunk has changed their files, with no proof that they landed."""
    sql = f"""UPDATE checkpoints SET ask_by = ?, tell_by = CASE WHEN NOT suggested THEN ? END
        WHERE id IN {EACH}"""
    store.run(sql, [clone_id, clone_id, each(ids)])


def resembled(store: Store, clone_id: int) -> list[Checkpoint]:
    """Those that may be worth a word to this clone's user."""
    return _select(store, "tell_by = ?", [clone_id])


def set_looked_at(store: Store, line_id: int, *, told: bool) -> None:
    sql = "UPDATE checkpoints SET tell_by = NULL, suggested = suggested OR ? WHERE line_id = ?"
    store.run(sql, [told, line_id])


def unasked_lines(store: Store, clone_id: int) -> set[int]:
    """The lines that may be worth asking the hosting site about."""
    return {found.line_id for found in _select(store, "ask_by = ?", [clone_id])}


def set_asked(store: Store, clone_id: int) -> None:
    store.run("UPDATE checkpoints SET ask_by = NULL WHERE ask_by = ?", [clone_id])


def set_request(store: Store, line_id: int, tip: str) -> None:
    sql = "UPDATE checkpoints SET is_request = 1 WHERE line_id = ? AND tip = ?"
    store.run(sql, [line_id, tip])


def set_squashed_as(store: Store, number: int, commit: str) -> None:
    store.update("checkpoints", number, squashed_as=commit)


def rule_out(store: Store, line_id: int, tips: Iterable[str]) -> None:
    """Say that a line's undecided checkpoints have been compared with all that `tips` reach."""
    store.run(
        """UPDATE checkpoints SET written_after = ?
        WHERE line_id = ? AND written_after = '' AND verdict IS NULL AND recheck_by IS NULL""",
        [" ".join(tips), line_id],
    )


def follow_rewrites(store: Store, successors: Mapping[str, str]) -> None:
    """Keep sight of squash commits that were amended or rebased."""
    pairs = [(new, old) for old, new in successors.items()]
    store.run_many("UPDATE checkpoints SET squashed_as = ? WHERE squashed_as = ?", pairs)


def set_carried(store: Store, carrier_id: int, commits: Mapping[int, str]) -> None:
    """Record the other lines' checkpoints whose work a checkpoint holds, each since a commit."""
    rows = [(carrier_id, number, commit) for number, commit in commits.items()]
    store.run_many(
        'INSERT INTO carried (carrier_id, checkpoint_id, "commit") VALUES (?, ?, ?)', rows
    )


def carried_by(store: Store, carrier_id: int) -> dict[int, str]:
    sql = 'SELECT checkpoint_id, "commit" FROM carried WHERE carrier_id = ?'
    return {row[0]: row[1] for row in store.rows(sql, [carrier_id])}


def taken_in_by(store: Store, ids: Iterable[int]) -> dict[int, set[str]]:
    """For each checkpoint, the commits that brought it into other lines."""
    found: dict[int, set[str]] = {number: set() for number in ids}
    sql = f'SELECT DISTINCT checkpoint_id, "commit" FROM carried WHERE checkpoint_id IN {EACH}'
    for number, commit in store.rows(sql, [each(found)]):
        found[number].add(commit)
    return found


def taken_in_at(store: Store, project: Project, commits: Iterable[str]) -> list[Checkpoint]:
    """Those that any of these commits brought into another line."""
    carried = f'SELECT checkpoint_id FROM carried WHERE "commit" IN {EACH}'
    return _select(store, f"id IN ({carried}) AND {_IN_PROJECT}", [each(commits), project.id])


def latest_carriers(store: Store, number: int) -> list[Checkpoint]:
    """The newest checkpoints of their lines that hold this one's work, however indirectly."""
    return _select(
        store,
        """id IN (WITH RECURSIVE holder(id) AS (SELECT ? UNION
            SELECT carrier_id FROM carried JOIN holder ON checkpoint_id = holder.id)
            SELECT id FROM holder)
        AND NOT EXISTS (SELECT 1 FROM checkpoints later WHERE later.line_id = c.line_id
            AND (later.seq, later.id) > (c.seq, c.id))""",
        [number],
    )


def with_merged(store: Store, ids: Iterable[int]) -> list[Checkpoint]:
    """These checkpoints, and all that they carry, however indirectly."""
    return _select(
        store,
        f"""id IN (WITH RECURSIVE held(id) AS (SELECT * FROM {EACH} UNION
            SELECT checkpoint_id FROM carried JOIN held ON carrier_id = held.id)
            SELECT id FROM held)""",
        [each(ids)],
    )


def landings(store: Store, line_id: int) -> list[tuple[int, Checkpoint]]:
    """(seq, landed checkpoint) for each of a line's checkpoints that landed, or was carried in."""
    pairs = store.rows(
        """WITH RECURSIVE holder(seq, id) AS (
            SELECT seq, id FROM checkpoints WHERE line_id = ? UNION
            SELECT seq, carrier_id FROM carried JOIN holder ON checkpoint_id = holder.id
            -- Work that was itself reverted is gone, whatever brought it in.
            WHERE (SELECT verdict FROM checkpoints WHERE id = holder.id) IS NOT 'reverted')
        SELECT holder.seq, id FROM holder CROSS JOIN checkpoints USING (id)
        WHERE verdict = 'landed'""",
        [line_id],
    )
    landed = {found.id: found for found in with_ids(store, {pair[1] for pair in pairs})}
    return [(seq, landed[number]) for seq, number in pairs]


def _select(store: Store, condition: str, values: list[object]) -> list[Checkpoint]:
    rows = store.rows(f"SELECT * FROM checkpoints c WHERE {condition} ORDER BY +id", values)
    return [_checkpoint(store, row) for row in rows]


def _checkpoint(store: Store, row: Row) -> Checkpoint:
    return Checkpoint(
        id=row["id"],
        line_id=row["line_id"],
        seq=row["seq"],
        tip=row["tip"],
        base=row["base"],
        time=row["time"],
        subject=row["subject"],
        remote=row["remote"],
        squashed_as=row["squashed_as"],
        written_after=tuple(row["written_after"].split()),
        is_request=row["is_request"],
        left_behind=row["left_behind"],
        verdict=_verdict(store, row),
        verdict_by=row["verdict_by"],
    )


def _verdict(store: Store, row: Row) -> Verdict | None:
    if row["verdict"] is None:
        return None
    how, evidence, subject = _verdict_details(store, row)
    return Verdict(
        landed=row["verdict"] == "landed",
        commit=row["verdict_commit"],
        how=how,
        evidence=evidence,
        subject=subject,
        undo=row["undo"],
    )


def _verdict_details(store: Store, row: Row) -> tuple[str, str, str]:
    """The verdict's how, evidence and subject. If they are damaged, the ledger has two of them."""
    match json_list(row["verdict_details"]):
        case [str(how), str(evidence), str(subject)]:
            return how, evidence, subject
    sql = 'SELECT how, evidence FROM ledger WHERE "commit" = ? ORDER BY id DESC LIMIT 1'
    entry = store.row(sql, [row["verdict_commit"]])
    if entry is None:
        return "unknown", "unknown", ""
    return entry["how"], entry["evidence"], ""
