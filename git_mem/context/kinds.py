"""What a memory is worth to an agent, going by who wrote it and what it is. Pure."""

import re

from git_mem.model import (
    COMMIT_SOURCE,
    FOREIGN,
    LESSON,
    NOTE,
    REQUEST,
    RULE,
    SUMMARY,
    TURN,
    Draft,
)
from git_mem.turn import PASSED

_BOTS = ("bot", "dependabot", "renovate", "greenkeeper", "github-actions", "actions", "weblate")
_VERSION = r"v?\d+(?:\.\w+)+"
_UPKEEP = (
    rf"{_VERSION}\S*(?: release)?$",
    r"bump(?:ed|s)? (?:.*(?:\d\.\w|[-v]\d|to \d+$|\bversion|\bdependenc|\bdeps\b)|\S+$)",
    rf"(?:prep\w* (?:for )?)?(?:release[ds]?|version|publish|tag|changelog)"
    rf"\b[^\d:]{{0,20}}{_VERSION}",
    rf"(?:update|upgrade)[ds]? .*(?:\b(?:to|from) [<>=~^]*(?:{_VERSION}|v\d+)| digest to |\d -> )",
    r"(?:update|upgrade|sync)[ds]? (?:the )?(?:changelog|release.notes|dependencies|deps)$",
    r"version bump|new version$|release.notes: sync|pre-commit autoupdate|(?:fixup|squash)! ",
)


def is_commit(memory: Draft) -> bool:
    return memory.source == COMMIT_SOURCE


def is_turn(memory: Draft) -> bool:
    return memory.kind == TURN


def is_deliberate(memory: Draft) -> bool:
    """Whether it was written down to be told: a note, a rule or a lesson."""
    return memory.kind in (NOTE, RULE, LESSON, REQUEST) and memory.type != SUMMARY


def is_routine_commit(memory: Draft) -> bool:
    """Whether it is a bot's commit, or one that only moves a version number."""
    return is_commit(memory) and is_routine(memory.title, memory.author)


def is_routine(title: str, author: str | None) -> bool:
    """`is_routine_commit`, from a commit's subject and author."""
    if is_bot(author or ""):
        return True
    subject = title.lower()
    label, colon, rest = subject.partition(": ")
    if colon and label.endswith(("(deps)", "(deps-dev)", "(release)")):
        return True
    upkeep = rf"\W*(?:{'|'.join(_UPKEEP)})"
    if re.match(upkeep, subject):
        return True
    return bool(colon and " " not in label and re.match(upkeep, rest))


def is_standing(memory: Draft) -> bool:
    """Whether it is a gotcha or a decision, which stays worth knowing as it grows old.

    A commit's type is only a guess from its first word, so it must be labelled as a decision.
    """
    if is_commit(memory):
        return memory.type == "decision" and _label(memory.title) in ("adr", "decision")
    return memory.type == "decision" or "gotcha" in memory.concepts


def is_fit_for_a_start(memory: Draft) -> bool:
    """False for a captured turn that has only talk for a title, or only a failure to tell of.

    Recall still gives these, with their text, where they bear on the work.
    """
    if memory.kind not in (TURN, FOREIGN) or memory.title in (
        m.subject for m in memory.made_commits
    ):
        return True
    from git_mem.capture import statements  # recall imports this module, and has no use for it

    runs = [run for turn in memory.turns for run in turn.runs]
    has_changed = memory.files_modified or memory.made_commits
    if runs and not has_changed and all(run.outcome != PASSED for run in runs):
        return False
    return not statements.is_talk(memory.title)


def is_bot(author: str) -> bool:
    name = author.lower()
    last_word = name.replace("-", " ").replace("_", " ").rpartition(" ")[2]
    return name.endswith("[bot]") or name in _BOTS or last_word in _BOTS


def _label(subject: str) -> str:
    """`fix`, from `Fix(cart)!: round once`."""
    return subject.partition(": ")[0].partition("(")[0].removesuffix("!").lower()
