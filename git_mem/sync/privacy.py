"""Taking out of a memory what must not leave the machine. Pure."""

import re
from collections.abc import Iterable, Mapping, Sequence

from git_mem.capture import statements, titles
from git_mem.frozen import replace
from git_mem.model import CLAUDE_MEMORY, FOREIGN, LESSON, REQUEST, TURN, Correction, Memory
from git_mem.sync import record_format
from git_mem.sync.local_paths import Machine, without_local_paths
from git_mem.turn import AGENT, Turn

_FROM_CONVERSATIONS = (TURN, LESSON, REQUEST)  # their facts quote edits, commands or the user
_PROSE = ("title", "subtitle", "narrative", "investigated", "learned", "completed", "next_steps")


def as_shared(
    memory: Memory, machine: Machine, commits: Sequence[Memory] = (), turns: Iterable[Memory] = ()
) -> Memory:
    """What leaves of a memory that may go.

    `commits` are those that let a turn go. Without them it is one that the user named, or that
    was received. `turns` are as for `without_prompt`.
    """
    files = memory.files
    memory = _committed_part(memory, commits) if commits else without_prompt(memory, turns)
    if memory.kind in _FROM_CONVERSATIONS:
        memory = replace(memory, facts=(), files_read=())
    if memory.kind in (*_FROM_CONVERSATIONS, FOREIGN) or memory.source == CLAUDE_MEMORY:
        prose = {n: without_local_paths(getattr(memory, n), machine, files) for n in _PROSE}
        facts = tuple(without_local_paths(fact, machine, files) for fact in memory.facts)
        memory = memory.with_fields({**prose, "facts": facts})
    if memory.turns and not (commits or memory.received_from):
        memory = replace(memory, turns=())
    if memory.commit is not None and not record_format.COMMIT.fullmatch(memory.commit):
        memory = replace(memory, commit=None)
    return memory


def without_prompt(memory: Memory, turns: Iterable[Memory] = ()) -> Memory:
    """A memory without the prompt behind it, and without files from outside the repository.

    `turns` are the observations of a summary's conversation, whose titles it repeats.
    """
    retitled = {}
    for turn in turns:
        for version in (turn, *turn.earlier_versions()):
            retitled[version.title] = _title(turn)
    if retitled:
        memory = replace(
            memory,
            learned=_retitled(memory.learned, retitled),
            completed=_retitled(memory.completed, retitled),
        )
    return replace(
        memory,
        title=_title(memory),
        subtitle=_subtitle(memory),
        request="",
        files_read=tuple(filter(record_format.is_inside, memory.files_read)),
        files_modified=tuple(filter(record_format.is_inside, memory.files_modified)),
    )


def _committed_part(memory: Memory, commits: Sequence[Memory]) -> Memory:
    """A memory may join talk, and edits that were never committed, to the work that was."""
    committed: set[str] = set()
    for commit in commits:
        committed.update(commit.files_modified)
    shared = replace(
        memory,
        subtitle="",
        narrative=_account_of(memory, commits, committed),
        facts=(),
        files_modified=tuple(path for path in memory.files_modified if path in committed),
        commit=commits[-1].commit,
        turns=(Turn(commits=memory.made_commits),),
    )
    subjects = [commit.title for commit in commits]
    # Any other may come from a prompt, a plan, talk, or the client's name for the conversation.
    if memory.title in subjects or "title" in memory.corrections or _is_title_sent_anyway(shared):
        return shared
    return replace(shared, title=subjects[0])


def _account_of(memory: Memory, commits: Sequence[Memory], committed: set[str]) -> str:
    """The closing messages of the turns whose work is in the commits."""
    last = max(place for place, turn in enumerate(memory.turns) if turn.commits)
    left_out = _names_of(set(memory.files_modified) - committed) - _names_of(committed)
    kept: list[str] = []
    others: list[str] = []
    for place, turn in enumerate(memory.turns):
        was_committed_later = place < last and committed.issuperset(turn.changed)
        is_work = turn.is_ordered and turn.changed and was_committed_later
        if turn.commits and not turn.edited_after_committing:
            is_work = True
        for closing in turn.said_by(AGENT):
            tells_of_more = turn.tells_of_more or _names_any(closing, left_out)
            (kept if is_work and not tells_of_more else others).append(closing)
    if "narrative" in memory.corrections:
        edited = memory.narrative
        for closing in set(others).difference(kept):
            edited = edited.replace(closing, "")
        return edited.strip()
    # A teammate is shown the turn in place of its commit.
    for commit in commits:
        if commit.superseded_by == memory.id and commit.narrative not in "".join(kept):
            kept.append(commit.narrative)
    return "\n\n".join(dict.fromkeys(kept))


def _names_of(paths: set[str]) -> set[str]:
    return paths | {path.rpartition("/")[2] for path in paths}


def _names_any(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<![\w.-]){re.escape(name)}(?!\.?[\w-])", text) for name in names)


def shared_edits(memory: Memory) -> tuple[Correction, ...]:
    """The corrections that still stand, each with the fields that it decides and that may leave."""
    decided: dict[Correction, list[str]] = {}
    for name, correction in memory.corrections.items():
        if name not in private_fields(memory):
            decided.setdefault(correction, []).append(name)
    return tuple(replace(each, fields=tuple(names), earlier=()) for each, names in decided.items())


def private_fields(memory: Memory) -> tuple[str, ...]:
    """Those that never leave."""
    if memory.kind in _FROM_CONVERSATIONS:
        return (*_prompt_fields(memory), "facts", "files_read")
    return _prompt_fields(memory)


def _prompt_fields(memory: Memory) -> tuple[str, ...]:
    """A summary has its prompt as the request, and a captured turn as the subtitle."""
    return ("request", "subtitle") if memory.kind == TURN else ("request",)


def _retitled(text: str, titles: Mapping[str, str]) -> str:
    return "\n".join(titles.get(line, line) for line in text.split("\n"))


def _subtitle(memory: Memory) -> str:
    return "" if memory.kind == TURN else memory.subtitle


def _title(memory: Memory) -> str:
    if not _has_prompt(memory) or memory.prompt_free_title or _is_title_sent_anyway(memory):
        return memory.title
    return _title_from_the_outcome(memory)


def _has_prompt(memory: Memory) -> bool:
    # An edit may have cleared it, and left the title that was made from it.
    return any(
        getattr(memory, name) or name in memory.corrections for name in _prompt_fields(memory)
    )


def _is_title_sent_anyway(memory: Memory) -> bool:
    """Whether the title stands word for word in the rest of what is sent."""
    title = _plain(memory.title.removesuffix("…"))
    if not title:
        return False
    # Not `\b`, which finds no boundary within a script that is written without spaces.
    whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(title)}(?![a-z0-9])")
    sent = (
        _subtitle(memory),
        memory.narrative,
        *(() if memory.kind == TURN else memory.facts),
        memory.investigated,
        memory.learned,
        memory.completed,
        memory.next_steps,
    )
    return any(whole_words.search(_plain(text)) for text in sent)


def _plain(text: str) -> str:
    """Without what a sentence loses in becoming a title: its case, bold type and line breaks."""
    return " ".join(text.replace("**", "").casefold().split())


def _title_from_the_outcome(memory: Memory) -> str:
    outcome = statements.gist(memory.completed or memory.learned or memory.narrative)
    files = list(filter(record_format.is_inside, memory.files_modified))
    if not outcome and files:
        return titles.of_files(titles.CHANGED, files)
    return statements.headline(outcome) or f"Untitled {memory.type}"
