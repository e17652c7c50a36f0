"""What took place in one turn of a conversation. A memory's prose is worded from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from git_mem.frozen import Frozen, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

USER = "user"  # a person, in their own voice
AGENT = "agent"  # its closing words
QUESTION = "question"  # the agent asked it, and the next part is the answer
SUBAGENT = "subagent"
REVIEWER = "reviewer"  # the agent read it on a pull request, and acted on it
PASTED = "pasted"  # the person enclosed it in a prompt
PROGRAM = "program"  # another agent, a scheduler or the client sent it as a prompt
UNKNOWN = "unknown"  # it came as a prompt, and nothing shows that a person said it
SPEAKERS = (USER, AGENT, QUESTION, SUBAGENT, REVIEWER, PASTED, PROGRAM, UNKNOWN)
# No part has this. It is for a prompt from a command line or a script, which may add piped text.
RELAYED = "relayed"
EDITOR = "editor"  # whoever corrected the memory. No stored part has this either.

PASSED, FAILED = "passed", "failed"
MENDED = "mended"  # it failed, and then passed
NOT_KNOWN = "unknown"  # nothing showed how its last run came out
RETRIED = "retried"  # the same, after it had failed
OUTCOMES = (PASSED, FAILED, MENDED, NOT_KNOWN, RETRIED)


class Part(Frozen):
    speaker: str
    text: str


class Run(Frozen):
    """How a command came out, over all the times that the turn ran it."""

    command: str
    outcome: str
    cause: str = ""  # of its last failure


class LineEdit(Frozen):
    path: str
    before: str
    after: str


class MadeCommit(Frozen):
    """A rebase changes a commit's id, and keeps its subject and the time that it was written."""

    subject: str
    written_at: str = ""  # ISO, UTC; empty if only the typed command was seen


class Turn(Frozen, kw_only=True):
    parts: tuple[Part, ...] = ()
    # False for what is known only as text, if that may be of several turns. The parts are then
    # grouped by speaker, and nothing tells what answered what.
    is_ordered: bool = True
    changed: tuple[str, ...] = ()  # files
    undone: tuple[str, ...] = ()  # files that it put back as they were
    runs: tuple[Run, ...] = ()
    edits: tuple[LineEdit, ...] = ()
    commits: tuple[MadeCommit, ...] = ()
    edited_after_committing: bool = False
    was_cut_off: bool = False  # by an error or by the user, before the agent had finished
    is_running: bool = False  # a flush filed it as far as it had got
    tells_of_more: bool = False  # its closing words cover another branch, or an ignored file
    had_private_text: bool = False  # it did, or an earlier turn of its conversation
    may_have_had_private_text: bool = False  # formats 1 and 2 took it out, and left no sign
    touched_another_repository: bool = False

    def said_by(self, speaker: str) -> list[str]:
        return [part.text for part in self.parts if part.speaker == speaker]

    def with_text(self, change: Callable[[str], str]) -> Turn:
        """With each of its texts and paths passed through `change`."""
        runs = (Run(change(run.command), run.outcome, change(run.cause)) for run in self.runs)
        edits = (LineEdit(change(e.path), change(e.before), change(e.after)) for e in self.edits)
        return replace(
            self,
            parts=tuple(Part(part.speaker, change(part.text)) for part in self.parts),
            changed=tuple(map(change, self.changed)),
            undone=tuple(map(change, self.undone)),
            runs=tuple(runs),
            edits=tuple(edits),
            commits=tuple(replace(made, subject=change(made.subject)) for made in self.commits),
        )

    def as_far_as(self, facts: str) -> Turn:
        """Less the reports, commands and edits that someone has taken out of its memory's facts."""
        parts = (p for p in self.parts if p.speaker not in (SUBAGENT, REVIEWER) or p.text in facts)
        return replace(
            self,
            parts=tuple(parts),
            runs=tuple(run for run in self.runs if run.command in facts and run.cause in facts),
            edits=tuple(edit for edit in self.edits if edit.after in facts),
        )

    def as_json(self) -> dict[str, object]:
        return {
            "parts": [{"speaker": part.speaker, "text": part.text} for part in self.parts],
            "ordered": self.is_ordered,
            "changed": self.changed,
            "undone": self.undone,
            "runs": [
                {"command": run.command, "outcome": run.outcome, "cause": run.cause}
                for run in self.runs
            ],
            "edits": [
                {"path": edit.path, "before": edit.before, "after": edit.after}
                for edit in self.edits
            ],
            "commits": commits_as_json(self.commits),
            "edited_after_committing": self.edited_after_committing,
            "cut_off": self.was_cut_off,
            "running": self.is_running,
            "tells_of_more": self.tells_of_more,
            "private": self.had_private_text,
            "maybe_private": self.may_have_had_private_text,
            "another_repository": self.touched_another_repository,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Turn:
        return cls(
            parts=tuple(Part(part["speaker"], part["text"]) for part in saved["parts"]),
            is_ordered=saved["ordered"],
            changed=tuple(saved["changed"]),
            undone=tuple(saved["undone"]),
            runs=tuple(Run(run["command"], run["outcome"], run["cause"]) for run in saved["runs"]),
            edits=tuple(LineEdit(e["path"], e["before"], e["after"]) for e in saved["edits"]),
            commits=tuple(MadeCommit(c["subject"], c["written_at"]) for c in saved["commits"]),
            edited_after_committing=saved["edited_after_committing"],
            was_cut_off=saved["cut_off"],
            is_running=saved["running"],
            tells_of_more=saved["tells_of_more"],
            had_private_text=saved["private"],
            may_have_had_private_text=saved["maybe_private"],
            touched_another_repository=saved["another_repository"],
        )


def with_prompts(turns: Sequence[Turn], first: str, subtitle: str) -> tuple[Turn, ...]:
    """Once their subtitle, which has a message on each line, has been edited from `first`."""
    lines = subtitle.split("\n")
    untouched = [line for line in lines if line in first.split("\n")]

    def stands(part: Part) -> bool:
        words = " ".join(part.text.split())
        return part.speaker in (AGENT, SUBAGENT) or any(words in line for line in untouched)

    return _edited(turns, stands, "\n".join(line for line in lines if line not in untouched))


def with_answers(turns: Sequence[Turn], narrative: str) -> tuple[Turn, ...]:
    """Once their narrative has been edited. An answer stands if its lines all do, in a row."""

    def stands(part: Part) -> bool:
        return part.speaker != AGENT or f"\n{part.text}\n" in f"\n{narrative}\n"

    rest = f"\n{narrative}\n"
    for turn in turns:
        for answer in turn.said_by(AGENT):
            rest = rest.replace(f"\n{answer}\n", "\n")
    return _edited(turns, stands, rest.strip())


def _edited(turns: Sequence[Turn], stands: Callable[[Part], bool], added: str) -> tuple[Turn, ...]:
    kept = [replace(turn, parts=tuple(filter(stands, turn.parts))) for turn in turns]
    if kept and added:
        kept[-1] = replace(kept[-1], parts=(*kept[-1].parts, Part(EDITOR, added)))
    return tuple(kept)


def commits_as_json(commits: Iterable[MadeCommit]) -> list[dict[str, str]]:
    return [{"subject": made.subject, "written_at": made.written_at} for made in commits]
