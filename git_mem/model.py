"""Memories, where they are filed, and how readers choose among them."""

from __future__ import annotations

from collections.abc import Mapping

from git_mem.errors import InputError
from git_mem.frozen import Frozen, replace
from git_mem.lesson import ASKED, Lesson
from git_mem.turn import MadeCommit, Turn, with_answers, with_prompts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TYPES = ("bugfix", "feature", "refactor", "change", "discovery", "decision")
SUMMARY = "summary"
SUMMARY_FIELDS = ("request", "investigated", "learned", "completed", "next_steps")
LIST_FIELDS = ("facts", "concepts", "files_read", "files_modified")
EDITABLE_FIELDS = ("title", "type", "subtitle", "narrative", *LIST_FIELDS, *SUMMARY_FIELDS)
MOST_FILES = 200  # in each list of a memory that is made from a turn or a commit
COMMIT_SOURCE = "git"
CLAUDE_MEMORY = "claude-memory"  # the source of a note that mirrors a memory file of Claude Code's
# The kinds of memory. A conversation's summary has the kind of its observations.
NOTE = "note"  # someone chose to write it down: with `add`, `remember` or an import
RULE = "rule"  # the user asked an agent to keep it
COMMIT = "commit"
TURN = "turn"  # captured from an agent's work
FOREIGN = "foreign"  # another tool captured it
LESSON = "lesson"  # a model drew it from turns
REQUEST = "request"  # the user asked for it in several conversations
KINDS = (NOTE, RULE, COMMIT, TURN, FOREIGN, LESSON, REQUEST)
# The kinds of evidence that work has landed, or no longer has. Stores and refs hold these names.
ANCESTRY, BLOBS, MERGE_TREE, LOCAL_SQUASH = "ancestry", "blobs", "merge-tree", "local-squash"
LISTED, CONTAINED, IN_REQUEST, REAPPLIED = "listed", "contained", "request", "reapplied"
TRUNK, USER, IMPORT, REVERT, HISTORY, SYNC = "trunk", "user", "import", "revert", "history", "sync"
EVIDENCE = {
    ANCESTRY: "the branch's commits are in the trunk's history",
    BLOBS: "one trunk commit holds every file as the branch left it",
    MERGE_TREE: "merging the branch again would change nothing",
    LOCAL_SQUASH: "the hooks saw it being squashed",
    LISTED: "the trunk names the branch's commits, and has part of their changes",
    CONTAINED: "one of its authors made a trunk commit with nearly all of its changes",
    IN_REQUEST: "a pull or merge request that holds it has landed",
    REAPPLIED: "its revert was reverted",
    TRUNK: "another branch became the trunk",
    USER: "someone decided it with `git mem adopt`, or in the viewer",
    IMPORT: "it arrived already adopted",
    REVERT: "a trunk commit undid it",
    HISTORY: "the commit that landed it has left the trunk's history",
    SYNC: "a teammate withdrew it",
}
# What has become of a memory in a reader's checkout, if it no longer plainly holds.
CHANGED = "changed"  # later work changed its lines, or removed a name that it cites
UNDONE = "undone"  # its edits were reverted, discarded or rewound
OUTDATED = "outdated"  # it is an agent's finding, and a file that it read has changed
GONE = "gone"  # all of its files were deleted or largely rewritten
UNCHECKED = "unchecked"  # it is an agent's, its code differs, and there was no time to learn why
LAST_VERSION = 2**53 - 1  # of anything that sync carries: JSON holds no more exactly
# The project that holds the user's personal notes. SQLite numbers the others from 1.
PERSONAL_ID = 0

FieldValue = str | tuple[str, ...]


def known_type(text: str) -> str:
    """The type that a person typed. Only an import may bring others."""
    if text.lower() not in TYPES:
        raise InputError(f"{text!r} is not a type; choose from {', '.join(TYPES)}")
    return text.lower()


class Ref(str):
    """Names one observation (`#12`) or summary (`S12`). It is that text, and sorts by number."""

    __slots__ = ()

    @classmethod
    def of(cls, number: int, *, summary: bool = False) -> Ref:
        return cls(f"S{number}" if summary else f"#{number}")

    @classmethod
    def parse(cls, text: str) -> Ref:
        bare = text.strip().removeprefix("#").upper()
        digits = bare.removeprefix("S")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 16):
            raise InputError(f"{text!r} is not a memory id; ids look like 12, #12 or S12")
        return cls.of(int(digits), summary=bare.startswith("S"))

    @classmethod
    def from_key(cls, key: int) -> Ref:
        return cls.of(key // 2, summary=key % 2 == 1)

    @property
    def id(self) -> int:
        return int(self[1:])

    @property
    def is_summary(self) -> bool:
        return self[0] == "S"

    @property
    def key(self) -> int:
        """A number that is unique across both kinds, by which the store's indexes know it."""
        return self.id * 2 + self.is_summary

    def __lt__(self, other: str) -> bool:
        return self.key < Ref.parse(other).key

    def __le__(self, other: str) -> bool:
        return self.key <= Ref.parse(other).key

    def __gt__(self, other: str) -> bool:
        return not self <= other

    def __ge__(self, other: str) -> bool:
        return not self < other


class Draft(Frozen, kw_only=True):
    """What a memory says. With the type `summary`, it describes a whole conversation."""

    title: str
    type: str = "discovery"
    kind: str = NOTE
    subtitle: str = ""
    narrative: str = ""
    facts: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()
    files_read: tuple[str, ...] = ()
    files_modified: tuple[str, ...] = ()
    request: str = ""
    investigated: str = ""
    learned: str = ""
    completed: str = ""
    next_steps: str = ""
    turns: tuple[Turn, ...] = ()  # those that it was captured from, in order
    lesson: Lesson | None = None  # for a lesson, a request or a rule
    created_at: str = ""  # ISO, UTC; the store fills in the present moment
    uid: str = ""  # the store makes one up
    key: str | None = None
    commit: str | None = None
    source: str = "manual"
    author: str | None = None
    session: str | None = None
    local: bool = False
    received_from: str | None = None  # the remote that sync brought it from
    # Whether the title is known to hold none of the user's prompt. Only export shows it.
    prompt_free_title: bool = False
    # Its fingerprints, with and without its time, if store format 1 redacted it differently.
    former_fingerprints: tuple[str, ...] = ()

    @property
    def bare_title(self) -> str:
        """For a request, only what was asked."""
        asked = self.title.removeprefix(ASKED)
        return asked[:1].upper() + asked[1:] if asked != self.title else self.title

    @property
    def files(self) -> tuple[str, ...]:
        paths = self.files_modified + self.files_read
        return tuple(dict.fromkeys(paths)) if len(paths) > 1 else paths

    @property
    def made_commits(self) -> tuple[MadeCommit, ...]:
        made: list[MadeCommit] = []
        for turn in self.turns:
            made += turn.commits
        return tuple(dict.fromkeys(made))

    @property
    def may_have_had_private_text(self) -> bool:
        return any(turn.may_have_had_private_text for turn in self.turns)

    @property
    def is_unfinished(self) -> bool:
        return self.was_cut_off or any(turn.is_running for turn in self.turns)

    @property
    def was_cut_off(self) -> bool:
        """Whether its turns were cut off before they did what its title says."""
        at_work = [t for t in self.turns if t.was_cut_off or t.changed or t.runs or t.commits]
        if not (at_work and at_work[-1].was_cut_off):
            return False
        has_finished_work = any(turn.changed and not turn.was_cut_off for turn in self.turns)
        return not has_finished_work and all(self.title != c.subject for c in self.made_commits)

    @property
    def standing_turns(self) -> tuple[Turn, ...]:
        """Only a stored memory can have been edited."""
        return self.turns

    @property
    def body(self) -> str:
        """All the prose below the title."""
        summary = (self.request, self.investigated, self.learned, self.completed, self.next_steps)
        parts = (self.subtitle, self.narrative, *self.facts, *summary)
        return "\n".join([part for part in parts if part and part != self.title])


class Adoption(Frozen, kw_only=True):
    """How a line's work reached the trunk."""

    how: str  # merge, fast-forward, squash, rebase, manual or import
    evidence: str  # a key of EVIDENCE, unless an import or a later version wrote it
    commit: str | None = None
    via: str | None = None  # the line that it was merged into, and landed with
    at: str = ""

    def __str__(self) -> str:
        event = f"{self.how} {self.commit[:7]}" if self.commit else self.how
        return f"{event}, with {self.via}" if self.via else event

    def as_json(self) -> dict[str, str | None]:
        return {
            "how": self.how,
            "evidence": self.evidence,
            "commit": self.commit,
            "via": self.via,
            "at": self.at,
        }


class Fate(Frozen):
    """What is known to have become of a branch that was left, as its memories are labelled."""

    label: str
    is_dead_end: bool = False  # there is evidence that it was never merged


def fate_json(fate: Fate | None) -> dict[str, object]:
    return {"dead_end": bool(fate and fate.is_dead_end), "fate": fate.label if fate else None}


class Correction(Frozen):
    """One edit of a memory."""

    uid: str
    version: int  # above that of every correction that its author had seen
    at: str
    author: str | None
    fields: tuple[str, ...]
    earlier: tuple[tuple[str, FieldValue], ...] = ()  # what those fields said here before it
    received_from: str | None = None

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Correction:
        earlier = []
        for name, value in saved["earlier"].items():
            earlier.append((name, tuple(value) if name in LIST_FIELDS else value))
        return cls(
            uid=saved["uid"],
            version=saved["version"],
            at=saved["at"],
            author=saved["author"],
            fields=tuple(saved["fields"]),
            earlier=tuple(earlier),
            received_from=saved["received_from"],
        )

    def as_json(self) -> dict[str, object]:
        return {
            "uid": self.uid,
            "version": self.version,
            "at": self.at,
            "author": self.author,
            "fields": self.fields,
            "earlier": dict(self.earlier),
            "received_from": self.received_from,
        }


class Memory(Draft, kw_only=True):
    """A stored observation or summary."""

    id: int
    project: str
    project_id: int
    merged_into_project: str | None
    branch: str | None
    line_id: int | None
    awaits: int
    adoption: Adoption | None
    vetoed: bool
    dropped: int | None
    stale_reason: str | None
    archived_at: str | None
    superseded_by: int | None
    pinned_by: str | None  # whoever pinned it: this user, an agent or a teammate
    pinned_here: bool  # this user did, so it is their standing rule and not only reference data
    tokens: int
    history: tuple[Correction, ...] = ()  # oldest first
    staleness: str = ""  # as `View.judged` finds it

    @property
    def ref(self) -> Ref:
        return Ref.of(self.id, summary=self.type == SUMMARY)

    @property
    def pinned(self) -> bool:
        return self.pinned_by is not None

    @property
    def stale(self) -> bool:
        return self.stale_reason is not None

    @property
    def is_withheld(self) -> bool:
        """Whether no agent is told it unasked. What a person said is marked, and never hidden."""
        is_an_agents = self.kind in (TURN, FOREIGN) and "narrative" not in self.edited_fields
        return is_an_agents and self.staleness in (UNDONE, OUTDATED, UNCHECKED)

    @property
    def personal(self) -> bool:
        return self.project_id == PERSONAL_ID

    @property
    def confirmations(self) -> int:
        """In how many conversations it came up, if it is a lesson."""
        return self.lesson.conversations if self.lesson else 0

    @property
    def awaits_acceptance(self) -> bool:
        """Whether it was written or counted for this user, who has yet to make it their own."""
        is_accepted = self.pinned_here or (self.lesson and self.lesson.is_accepted)
        return self.kind in (LESSON, REQUEST) and not (is_accepted or self.received_from)

    @property
    def is_unreviewed(self) -> bool:
        """Whether it was drawn from private talk, and the user has not passed it for others."""
        return self.awaits_acceptance or (self.source == CLAUDE_MEMORY and not self.received_from)

    @property
    def topics(self) -> tuple[str, ...]:
        """What a prompt may name to be told this lesson."""
        return tuple(each for each in self.concepts if self.kind == LESSON and each != "gotcha")

    @property
    def is_a_models(self) -> bool:
        """Whether `learn` may change it."""
        return self.kind == LESSON and self.awaits_acceptance and not (self.pinned or self.history)

    def is_loaded_by(self, client: str) -> bool:
        """Whether it mirrors a file that this client gives its agent by itself."""
        is_mirror = self.source == CLAUDE_MEMORY and self.key and not self.received_from
        return bool(is_mirror) and client == "claude" and not (self.pinned_here or self.history)

    @property
    def edited_at(self) -> str | None:
        return self.history[-1].at if self.history else None

    @property
    def corrections(self) -> dict[str, Correction]:
        """For each field that has been edited, the correction that gave it its value."""
        found: dict[str, Correction] = {}
        for correction in self.history:
            found.update(dict.fromkeys(correction.fields, correction))
        return found

    @property
    def edited_fields(self) -> frozenset[str]:
        """Those that differ from what they first said. To edit one back undoes the edit."""
        first: dict[str, FieldValue] = {}
        for correction in reversed(self.history):
            first.update(correction.earlier)
        return frozenset(name for name, value in first.items() if value != getattr(self, name))

    @property
    def standing_turns(self) -> tuple[Turn, ...]:
        """Who said what, as it now stands. Read this, and not `turns`, to tell anyone.

        Words that an edit took out are gone, and those that it put in come last, as the EDITOR's.
        """
        edited = self.edited_fields
        turns = self.turns
        if "subtitle" in edited:
            turns = with_prompts(turns, self.earlier_versions()[-1].subtitle, self.subtitle)
        if "narrative" in edited:
            turns = with_answers(turns, self.narrative)
        if "facts" in edited:
            turns = tuple(turn.as_far_as("\n".join(self.facts)) for turn in turns)
        return turns

    def with_fields(self, values: Mapping[str, Any]) -> Memory:
        return replace(self, **values)

    def earlier_versions(self) -> list[Memory]:
        """As it was before each correction, newest first."""
        versions = [self]
        for correction in reversed(self.history):
            versions.append(versions[-1].with_fields(dict(correction.earlier)))
        return versions[1:]

    def as_json(self) -> dict[str, object]:
        """The record that `--json`, MCP and HTTP all give."""
        record: dict[str, object] = {
            "id": self.id,
            "ref": str(self.ref),
            "title": self.title,
            "type": self.type,
            "kind": self.kind,
            "lesson": self.lesson.as_json() if self.lesson else None,
            "subtitle": self.subtitle,
            "narrative": self.narrative,
            "facts": self.facts,
            "concepts": self.concepts,
            "files_read": self.files_read,
            "files_modified": self.files_modified,
            "created_at": self.created_at,
            "uid": self.uid,
            "key": self.key,
            "commit": self.commit,
            "source": self.source,
            "author": self.author,
            "session": self.session,
            "local": self.local,
            "personal": self.personal,
            "received_from": self.received_from,
            "project": self.project,
            "merged_into_project": self.merged_into_project,
            "branch": self.branch,
            "adoption": self.adoption.as_json() if self.adoption else None,
            "stale": self.stale,
            "stale_reason": self.stale_reason,
            "archived_at": self.archived_at,
            "superseded_by": self.superseded_by,
            "pinned": self.pinned,
            "pinned_by": self.pinned_by,
            "pinned_here": self.pinned_here,
            "edited_at": self.edited_at,
            "tokens": self.tokens,
        }
        if self.type == SUMMARY:
            record["request"] = self.request
            record["investigated"] = self.investigated
            record["learned"] = self.learned
            record["completed"] = self.completed
            record["next_steps"] = self.next_steps
        return record

    def as_json_with_history(self) -> dict[str, object]:
        """For `show` and `export`. No listing gives text that has been corrected."""
        record = self.as_json()
        if self.turns:
            record["turns"] = [turn.as_json() for turn in self.standing_turns]
        if self.history:
            record["history"] = [correction.as_json() for correction in self.history]
        return record


class Project(Frozen):
    id: int
    uid: str
    name: str
    remote: str | None


class Place(Frozen, kw_only=True):
    """Where a new memory is filed: on a project's trunk, or on one of its lines."""

    project_id: int
    project: str  # the label: `shop` or `shop/<branch>`
    branch: str | None = None
    clone_id: int | None = None
    line_id: int | None = None
    awaits: int = 0  # the line's first checkpoint whose landing adopts the memory


class Scope(Frozen, kw_only=True):
    """Whose memories a reader is shown."""

    projects: tuple[int, ...] | None  # None for the whole store
    unmerged: bool = False  # every line's, landed or not
    own_line: int | None = None
    contained: tuple[tuple[int, int], ...] = ()  # (line, its last checkpoint that HEAD holds)
    only_lines: tuple[int, ...] = ()  # nothing but these lines' memories
    dead_ends: tuple[int, ...] = ()  # lines that were left, whose memories are told with a Fate
    withheld: tuple[int, ...] = ()  # lines whose adoption may be about to be withdrawn


class Filters(Frozen, kw_only=True):
    """Narrows a scope. Within one field any value matches; every field must."""

    types: tuple[str, ...] = ()  # none means every kind of observation
    summaries: bool = False  # list summaries too, whatever the types
    concepts: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # files, folders or globs, relative to the repository root
    file_endings: tuple[str, ...] = ()  # those of `files` that may be in any folder
    since: str | None = None  # ISO, UTC, inclusive
    until: str | None = None
    sources: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()  # parts of names
    commits: bool = True  # include memories made from commits
    personal: bool = True  # include the user's personal notes
    stale: bool = True  # include stale memories
    retired: bool = False  # include archived and superseded memories
    current: bool = True  # include the rest
    only: tuple[Ref, ...] | None = None  # nothing but these memories

    def as_json(self) -> dict[str, object]:
        """As a corpus keeps them."""
        return {
            "types": self.types,
            "summaries": self.summaries,
            "concepts": self.concepts,
            "files": self.files,
            "file_endings": self.file_endings,
            "since": self.since,
            "until": self.until,
            "sources": self.sources,
            "authors": self.authors,
            "commits": self.commits,
            "personal": self.personal,
            "stale": self.stale,
            "retired": self.retired,
            "current": self.current,
            "only": None if self.only is None else [ref.key for ref in self.only],
        }
