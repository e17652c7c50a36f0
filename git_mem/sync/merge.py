"""Finding a place for the memories that arrive, or the duplicate that the store has already."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.frozen import replace
from git_mem.model import COMMIT_SOURCE, SUMMARY, Draft, Memory, Place, Ref
from git_mem.store import duplicates, lines, projects, reading, registers, tombstones, writing
from git_mem.store.lines import TEAMMATES_CLONE
from git_mem.store.registers import Register
from git_mem.store.validation import digest, fingerprint, fingerprints
from git_mem.sync import own_pins, record_format
from git_mem.sync.record_format import MEMORY, LineOrigin, MemoryRecord
from git_mem.workspace import Workspace

_UNKNOWN_AUTHOR = "unknown"


class Merger:
    """Use it within transactions, and only until one is rolled back."""

    def __init__(self, workspace: Workspace, remote: str) -> None:
        self._store = workspace.store
        self._project = workspace.project
        self._remote = remote
        self._family = projects.family(self._store, self._project)
        self._lines: dict[LineOrigin, int] = {}
        self._places: dict[tuple[str | None, LineOrigin | None, int], Place] = {}
        self.added: dict[str, Ref] = {}
        self.revised: set[str] = set()

    def merge(self, texts: Sequence[MemoryRecord]) -> None:
        """Store new memories and revise known ones. Each uid may come once."""
        store, project = self._store, self._project
        uids = registers.own_uids(store, project, (text.uid for text in texts))
        forgotten = tombstones.of(store, uids.values())
        stored = {memory.uid: memory for memory in reading.with_uids(store, uids.values())}
        known = registers.of(store, project, uids.values())
        unheard_of = duplicates.unheard_of(store, [text.draft for text in texts])
        seen: dict[registers.Key, Register] = {}
        new: list[tuple[Draft, Place, str]] = []
        for text in texts:
            uid = uids[text.uid]
            if uid in forgotten:
                continue
            _, state = record_format.state_of(text)
            memory = stored.get(uid)
            register = known.get((uid, MEMORY))
            if memory and memory.local and register:
                continue  # it went before it was local
            if memory is None and uid == text.uid and uid in unheard_of:
                new.append(self._placed(text, uid))
                seen[uid, MEMORY] = Register(state, text.edition)
            elif memory is None or memory.project_id not in self._family or memory.local:
                self._add(new)  # first, so that ids keep the order of arrival
                new.clear()
                self._add_or_link(text, taken=memory is not None)
            elif register is None:
                seen[uid, MEMORY] = Register(state, record_format.edition(memory))
            elif state.rank > register.state.rank:
                seen[uid, MEMORY] = Register(state, self._revise(memory, text) or register.seen)
        self._add(new)
        registers.save(store, project, seen)

    def _add(self, new: Sequence[tuple[Draft, Place, str]]) -> None:
        if new:
            refs = writing.add_all(self._store, new)
            self.added.update(zip([draft.uid for draft, _, _ in new], refs, strict=True))

    def _add_or_link(self, text: MemoryRecord, *, taken: bool) -> None:
        store, project = self._store, self._project
        uid, edition = self._match_or_add(text, taken=taken)
        if uid != text.uid:
            registers.link(store, project, text.uid, uid)
        if uid in self.added or (uid, MEMORY) not in registers.of(store, project, [uid]):
            _, state = record_format.state_of(text)
            registers.save(store, project, {(uid, MEMORY): Register(state, edition)})

    def _match_or_add(self, text: MemoryRecord, *, taken: bool) -> tuple[str, str | None]:
        """Returns this store's uid for the memory, and its edition unless it is forgotten."""
        forgotten_uid = tombstones.covering(self._store, self._project, text.draft)
        if forgotten_uid:
            return forgotten_uid, None
        duplicate = self._duplicate(text)
        if duplicate:
            return duplicate.uid, record_format.edition(duplicate)
        # Two projects of one store may share a remote, but no two memories a uid.
        uid = digest(self._project.uid + text.uid) if taken else text.uid
        self._add([self._placed(text, uid)])
        return uid, text.edition

    def _placed(self, text: MemoryRecord, uid: str) -> tuple[Draft, Place, str]:
        author = text.draft.author or _UNKNOWN_AUTHOR
        draft = replace(text.draft, uid=uid, author=author, received_from=self._remote)
        where = text.branch, text.line, text.awaits
        if where not in self._places:
            self._places[where] = self._place(text)
        return draft, self._places[where], text.fingerprint

    def _duplicate(self, text: MemoryRecord) -> Memory | None:
        store, project = self._store, self._project
        draft = text.draft
        commit = duplicates.commit_of(draft)
        if commit:
            for memory in duplicates.of_commit(store, project, commit):
                if memory.dropped is None or memory.line_id is None:
                    return memory
        elif draft.key:
            same_key = duplicates.with_key(store, project, draft.key)
            return same_key[0] if same_key else None
        same_text = duplicates.with_fingerprint(store, project, fingerprints(draft))
        alike = [memory for memory in same_text if self._is_copy(text, memory)]
        if not alike:
            return None
        # Of several that are alike, each answers for one other.
        names = registers.names(store, project, (memory.uid for memory in alike))
        return min(alike, key=lambda memory: len(names[memory.uid]))

    def _is_copy(self, text: MemoryRecord, memory: Memory) -> bool:
        """Whether a memory with the same text and time is the same one."""
        if memory.dropped is not None or memory.source != text.draft.source or memory.key:
            return False
        if memory.source == COMMIT_SOURCE:
            # A commit may be rebased onto another line, but two on one are two, however alike.
            line = lines.get(self._store, memory.line_id).uid if memory.line_id else None
            theirs = self._line_uids(text.line) if text.line else [None]
            return line not in theirs and memory.author == text.draft.author
        return memory.source == "import" and (memory.line_id is None or bool(memory.adoption))

    def _revise(self, memory: Memory, text: MemoryRecord) -> str | None:
        """Returns the memory's new edition, if it takes one."""
        if not _may_replace(text, memory):
            return None
        if memory.pinned_here and fingerprint(text.draft) != fingerprint(memory):
            own_pins.tell_of_revision(memory)
            return None
        draft = replace(text.draft, author=memory.author)
        commit = duplicates.commit_of(draft)
        if commit and commit != memory.commit:
            # This store met the amended commit before it heard of the amendment.
            mined = duplicates.of_commit(self._store, self._project, commit)
            doubles = [m.ref for m in mined if m.line_id is None and not m.pinned_here]
            writing.mark(self._store, doubles, dropped=0)
        writing.rewrite(self._store, memory.ref, draft)
        self.revised.add(memory.uid)
        return record_format.edition(draft)

    def _place(self, text: MemoryRecord) -> Place:
        project = self._project
        place = Place(project_id=project.id, project=project.name, branch=text.branch)
        if text.line is None:
            return place
        label = f"{project.name}/{text.line.name}"
        line_id = self.line_id(text.line)
        return replace(place, project=label, line_id=line_id, awaits=text.awaits or 1)

    def line_id(self, origin: LineOrigin) -> int:
        if origin not in self._lines:
            self._lines[origin] = self._find_or_add_line(origin)
        return self._lines[origin]

    def is_received(self, line: lines.Line) -> bool:
        return (projects.clone_uid(self._store, line.clone_id) or "").startswith(TEAMMATES_CLONE)

    def _line_uids(self, origin: LineOrigin) -> list[str]:
        """The second is for when another project of the store has the first."""
        return [origin.uid, digest(self._project.uid + origin.uid)]

    def _find_or_add_line(self, origin: LineOrigin) -> int:
        """A teammate's line belongs to no clone here, so no branch can resume it."""
        store, project = self._store, self._project
        for uid in self._line_uids(origin):
            line = lines.with_uid(store, uid)
            if line is None:
                break
            if line.project_id in self._family:
                return line.id
        elsewhere = projects.save_clone(store, TEAMMATES_CLONE + project.uid, project, None)
        free_uid = None if line else uid
        line = lines.create(store, project.id, origin.name, clone_id=elsewhere.id, uid=free_uid)
        return lines.change(store, line, gone_at=dates.now()).id


def _may_replace(text: MemoryRecord, memory: Memory) -> bool:
    """Only what mirrors a commit or a conversation is revised, and never one that was made here."""
    if not memory.received_from or memory.uid != text.uid:
        return False
    if SUMMARY in (memory.type, text.draft.type):
        return memory.type == text.draft.type
    return memory.source == COMMIT_SOURCE
