"""What may be published of a branch. It is what `sync` would send once the branch was pushed."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from git_mem.english import prose, resuming
from git_mem.frozen import replace
from git_mem.git import remotes
from git_mem.model import REQUEST, RULE, TURN, Draft, Memory, Ref
from git_mem.pull_request.branch import BranchWork
from git_mem.screening import Screen
from git_mem.store import registers, turns
from git_mem.store.progress import Progress
from git_mem.sync import audience, local_paths, privacy, rule
from git_mem.sync.filtered import FilteredFiles
from git_mem.sync.record_format import WITHHELD
from git_mem.sync.rule import Circumstances
from git_mem.turn import AGENT, SUBAGENT, MadeCommit
from git_mem.workspace import Workspace

_A_CREDENTIAL = "it seems to hold a credential"
_COMMIT_ELSEWHERE = "the branch lacks a commit that it made"
_QUOTATION_WORDS = 6  # fewer in a row are a name for the work, which anyone would use
_PROSE = ("title", "subtitle", "narrative")
_TO_THE_USER = r"(?i)\b(?:you|your|yours|the user(?:'s request| (?:asked|said|wants)))\b"


class Discretion:
    def __init__(
        self,
        workspace: Workspace,
        branch: BranchWork,
        records: Sequence[Progress],
        allowed: Collection[Ref],
    ) -> None:
        """`allowed` are the memories that the user has named, as `sync --allow` does."""
        self._allowed = allowed
        self._workspace = workspace
        self._branch = branch
        self._screen = Screen(workspace.repo)
        machine = audience.machine_of(workspace)
        self._machine = replace(machine, roots={*machine.roots, *(each.root for each in records)})
        self._files = set(chain(*(commit.files_modified for commit in branch.commits)))
        self._opened = audience.files_opened_until(workspace.store, branch.memories)
        opened = chain(*(m.files for m in branch.memories), *(each.files for each in records))
        self._filtered = FilteredFiles(workspace.repo)
        self._filtered_paths = self._filtered.among(chain(opened, *self._opened.values()))
        self._unsaid = set(chain(*map(_runs_of_words, _kept_to_oneself(branch, records))))
        self.kept: dict[str, list[str]] = {}  # by reason, what the author may miss

    def of_commit(self, commit: Draft) -> Draft | None:
        """Its message goes to the host in any case, so a path such as /etc/hosts may stay."""
        if commit.local:
            return None
        if self._is_suspect(commit):
            self._keep((commit.commit or "")[:7], _A_CREDENTIAL)
            return None
        homes = replace(self._machine, top_folders=())
        return replace(
            commit, narrative=local_paths.without_local_paths(commit.narrative, homes, self._files)
        )

    def of_memory(self, memory: Memory) -> Memory | None:
        if memory.kind in (RULE, REQUEST):  # they are the words of prompts
            return None
        made = () if memory.ref in self._allowed else self._commits_of(memory)
        reason = rule.why_it_stays(memory, self._known(memory, made))
        if reason:
            if reason not in (rule.TALK, rule.LOCAL):
                is_off_the_branch = reason == rule.COMMIT_UNPUSHED
                self._keep(memory.ref, _COMMIT_ELSEWHERE if is_off_the_branch else reason.text)
            return None
        shared = privacy.as_shared(memory, self._machine, () if memory.received_from else made)
        if self._is_suspect(shared):
            self._keep(memory.ref, _A_CREDENTIAL)
            return None
        prose_now = {name: self._relative(getattr(shared, name)) for name in _PROSE}
        return shared.with_fields({**prose_now, "facts": tuple(map(self._relative, shared.facts))})

    def may_draw_on(self, record: Progress) -> bool:
        """An agent that has read private text may repeat it in a to-do item, or in a command."""
        sessions = (record.session, *record.taken_from)
        if any(turns.has_had_private_text(self._workspace.store, each) for each in sessions):
            return False
        if any(each.local or each.may_have_had_private_text for each in self._turns_of(record)):
            return False
        opened = chain(record.files, *(each.files for each in self._turns_of(record)))
        return not record.had_private_text and self._filtered_paths.isdisjoint(opened)

    def spoke_of_more(self, record: Progress) -> bool:
        return any(t.tells_of_more for m in self._turns_of(record) for t in m.turns)

    def was_said_of_work(self, item: str, record: Progress) -> bool:
        """A hand-over also takes what is left from talk, which may be about anything."""
        if record.asked in ("", record.task) or resuming.mentions_the_rest(record.asked):
            return True  # the user has raised no other subject
        said = [record.last_words]
        for memory in self._branch.memories:
            if memory.session in (record.session, *record.taken_from):
                for turn in memory.turns:
                    if turn.changed or turn.commits or turn.runs:
                        said += turn.said_by(AGENT)
        words = set(prose.words(item))
        return any(words.issubset(prose.words(text)) for text in said)

    def of_words(self, text: str) -> str:
        """An agent's, which it meant for its user. Empty if they are for nobody else."""
        if re.search(_TO_THE_USER, text) or not self._unsaid.isdisjoint(_runs_of_words(text)):
            return ""
        return "" if self._has_a_secret(text) else self._relative(text)

    def of_command(self, command: str) -> str:
        """Empty if it names anything outside the repository, and so is no check for others."""
        bare = re.sub(
            r"""(?<![\w-])([A-Z_][A-Z\d_]*)=(?!\d\b)(?:'[^']*'|"[^"]*"|\S)+""", r"\1=…", command
        )
        here = replace(self._machine, roots=[self._workspace.repo.root.replace(os.sep, "/")])
        relative = local_paths.without_local_paths(bare, here, ())
        is_local = local_paths.MARK in relative or re.search(r"://|<<|\w@[\w-]+\.[a-z]", relative)
        return "" if is_local or self._has_a_secret(relative) else relative

    def _has_a_secret(self, text: str) -> bool:
        return self._screen.has_credential(text) or self._filtered.are_quoted_in(text)

    def _turns_of(self, record: Progress) -> list[Memory]:
        every = self._branch.memories
        return [each for each in every if each.kind == TURN and each.session == record.session]

    def _commits_of(self, memory: Memory) -> tuple[Memory, ...]:
        """None unless the branch has all that a turn made."""
        found: list[Memory] = []
        for made in memory.made_commits:
            alike = [c for c in self._branch.commits if isinstance(c, Memory) and is_made(c, made)]
            if not alike:
                return ()
            found += alike
        return tuple(found)

    def _known(self, memory: Memory, made: tuple[Memory, ...]) -> Circumstances:
        workspace = self._workspace
        settings = workspace.settings
        followed = settings.get(f"branch.{self._branch.name}.remote")
        hosts = {None, followed, *remotes.names(settings)[:1]}
        sources = {memory.received_from, *(edit.received_from for edit in memory.history)}
        agreed = registers.of(workspace.store, workspace.project, [memory.uid])
        opened = self._opened.get(memory.uid, ())
        return Circumstances(
            is_branch_shared=True,
            has_been_there=sources <= hosts,
            is_withheld=(memory.uid, WITHHELD) in agreed,
            is_allowed=memory.ref in self._allowed,
            commits=made,
            opened_a_filtered_file=not self._filtered_paths.isdisjoint(opened),
            has_a_filtered_word=self._filtered.are_quoted_in(*audience.closing_words(memory)),
        )

    def _is_suspect(self, draft: Draft) -> bool:
        return self._screen.is_suspect(draft.title, draft.subtitle, draft.narrative, *draft.facts)

    def _relative(self, text: str) -> str:
        return local_paths.without_local_paths(text, self._machine, self._files)

    def _keep(self, name: str, reason: str) -> None:
        self.kept.setdefault(reason, []).append(name)


def is_made(commit: Draft, made: MadeCommit) -> bool:
    """A rebase keeps a commit's subject, and the time that it was written."""
    is_same_time = made.written_at in ("", commit.created_at)
    return is_same_time and commit.title == " ".join(made.subject.split())


def _kept_to_oneself(branch: BranchWork, records: Sequence[Progress]) -> Iterator[str]:
    """Prompts and local notes, which an agent may have echoed."""
    for record in records:
        yield from (record.task, record.asked)
    for memory in branch.memories:
        if memory.local or memory.kind == RULE:
            yield from (memory.title, memory.body)
        for turn in memory.turns:
            yield from (part.text for part in turn.parts if part.speaker not in (AGENT, SUBAGENT))


def _runs_of_words(text: str) -> Iterator[tuple[str, ...]]:
    words = prose.words(text)
    for start in range(len(words) - _QUOTATION_WORDS + 1):
        yield tuple(words[start : start + _QUOTATION_WORDS])
