"""Each conversation's account of what it was told, and why."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from git_mem import dates
from git_mem.capture.in_hook.payloads import strings
from git_mem.clients.contract import Told
from git_mem.errors import NotFoundError
from git_mem.frozen import Frozen
from git_mem.model import Memory, Ref
from git_mem.recall import accounts, entries
from git_mem.recall.circumstances import Circumstance, PastEvents
from git_mem.recall.entries import Entry
from git_mem.store import projects, reading, successions
from git_mem.text import tokens
from git_mem.view import View

Json = dict[str, object]


class Account(Frozen):
    id: str
    project: str
    prompt: str  # its first
    entries: Sequence[Entry]  # oldest first

    def as_json(self) -> Json:
        first, last = self.entries[0], self.entries[-1]
        branches = dict.fromkeys(entry.field("branch") for entry in self.entries)
        told = [each for entry in self.entries for each in entry.told]
        return {
            "id": self.id,
            "session": first.field("session"),
            "client": last.field("client"),
            "project": self.project,
            "branches": list(filter(None, branches)),
            "prompt": self.prompt,
            "first_at": dates.from_epoch(first.at),
            "last_at": dates.from_epoch(last.at),
            "kinds": [each.kind for each in told],
            "tokens": sum(tokens(each.text) for each in told),
        }


def latest(view: View, count: int) -> list[Account]:
    """Those of the view's projects, with the one that was last told anything first."""
    by_tag = accounts.by_conversation(view.store.home)
    tags = sorted(by_tag, key=lambda tag: by_tag[tag][-1], reverse=True)
    return list(islice(_accounts(view, {tag: by_tag[tag] for tag in tags}), count))


def in_full(view: View, account_id: str) -> Json:
    home = view.store.home
    paths = accounts.by_conversation(home).get(account_id, [])
    account = next(_accounts(view, {account_id: paths}), None)
    if account is None:
        raise NotFoundError(
            f"there is no conversation {account_id[:80]!r} here; each is kept {accounts.DAYS} days"
        )
    circumstances = PastEvents(home).by_time(account_id)
    memories = _memories(view, (each for entry in account.entries for each in entry.told))
    events = []
    for entry in account.entries:
        then = circumstances.get(entry.at, Circumstance())
        events.append(
            {
                "at": dates.from_epoch(entry.at),
                "moment": entry.field("moment"),
                "subagent": bool(entry.field("agent")),
                "branch": entry.field("branch"),
                "prompt": then.prompt,
                "files": strings(entry.about.get("paths")),
                "command": then.command,
                "error": then.error,
                "told": [_told_json(each, memories) for each in entry.told],
            }
        )
    return account.as_json() | {"events": events}


def rows(view: View, text: str) -> list[Json]:
    """Any text for an agent, in the rows that an account has."""
    told = Told(text)
    return _rows(told, _memories(view, [told]))


def _accounts(view: View, paths: dict[str, list[str]]) -> Iterator[Account]:
    store = view.store
    names = {}
    for clone in projects.clones(store, view.project):
        names[clone.uid] = projects.get(store, clone.project_id).name
    past = PastEvents(store.home)
    for tag, its_paths in paths.items():
        every = filter(None, map(entries.read, its_paths))
        here = [entry for entry in every if entry.field("clone") in names]
        if here:
            yield Account(tag, names[here[-1].field("clone")], past.first_prompt(tag), here)


def _memories(view: View, told: Iterable[Told]) -> dict[str, Memory]:
    refs: set[Ref] = set()
    for each in told:
        refs.update(map(Ref.parse, entries.refs_in(" ".join(each.reasons))))
        for row in entries.rows(each.text):
            refs.update(map(Ref.parse, entries.refs_in(row)))
    found = successions.as_seen(view.store, view.scope, reading.get(view.store, refs))
    return {memory.ref: memory for memory in found}


def _told_json(told: Told, memories: dict[str, Memory]) -> Json:
    """Its `sources` are the memories whose words it has without naming them."""
    named = entries.refs_in(told.text)
    unnamed = [ref for ref in told.reasons if ref in memories and ref not in named]
    return {
        "kind": told.kind,
        "tokens": tokens(told.text),
        "rows": _rows(told, memories),
        "sources": [_state(memories[ref]) | {"reason": told.reasons[ref]} for ref in unnamed],
    }


def _rows(told: Told, memories: dict[str, Memory]) -> list[Json]:
    rows = entries.rows(told.text)
    heads = set(map(entries.ref_of, rows))
    records: list[Json] = []
    for row in rows:
        head = entries.ref_of(row)
        # A title may have the number of a pull request, which looks the same as an id.
        within = [ref for ref in entries.refs_in(row) if ref in told.reasons and ref not in heads]
        refs = [ref for ref in (head, *within) if ref in memories]
        states = [_state(memories[ref]) for ref in refs]
        records.append({"text": row, "reason": told.reasons.get(head, ""), "memories": states})
    return records


def _state(memory: Memory) -> Json:
    return {
        "ref": str(memory.ref),
        "title": memory.title,
        "archived_at": memory.archived_at,
        "superseded_by": memory.superseded_by,
        "edited_at": memory.edited_at,
    }
