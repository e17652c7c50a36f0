"""Reading a memory that formats 1 and 2 wrote, in a store, an export or a ref. Pure.

They had no field for a memory's kind, nor for what a turn did, and put both in words. Those words
are released, so nothing here follows what capture writes today.
"""

import re

from git_mem.frozen import replace
from git_mem.model import COMMIT, COMMIT_SOURCE, FOREIGN, NOTE, RULE, SUMMARY, TURN, Draft
from git_mem.turn import (
    AGENT,
    FAILED,
    MENDED,
    PASSED,
    SUBAGENT,
    USER,
    LineEdit,
    MadeCommit,
    Part,
    Run,
    Turn,
)

CLIENTS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")
UNEXPLAINED = "The turn ended before the agent explained its work."

_RUN = r"(?s)`(.+?)` (?:passed|(failed)(?: \((.*)\))?(, then passed)?)\."
_EDIT = r"(?s)(.+?): `(.*)` became `(.*)`\."
_COMMITTED = "Committed: "
_PUT_BACK = "Edited, and then put back as before: "
_REPORTED = "A subagent reported: "


def kind_of(source: str, key: str | None) -> str:
    if source == COMMIT_SOURCE:
        return COMMIT
    if source == "claude-mem":
        return FOREIGN
    prefix = (key or "").partition(":")[0] if source in CLIENTS else ""
    return {"turn": TURN, "rule": RULE}.get(prefix, NOTE)


def upgraded(draft: Draft) -> Draft:
    kind = kind_of(draft.source, draft.key)
    if kind != TURN or draft.type == SUMMARY:
        return replace(draft, kind=kind)
    draft = replace(draft, kind=kind, narrative=draft.narrative.removeprefix(UNEXPLAINED).lstrip())
    return replace(draft, turns=(_turn(draft),))


def _turn(draft: Draft) -> Turn:
    prompts = [line for line in draft.subtitle.split("\n") if line]
    parts = [Part(USER, prompt) for prompt in prompts]
    parts += [Part(SUBAGENT, report) for report in _after(_REPORTED, draft.facts)]
    if draft.narrative:
        parts.append(Part(AGENT, draft.narrative))
    runs = []
    edits = []
    for fact in draft.facts:
        run = re.fullmatch(_RUN, fact)
        edit = re.fullmatch(_EDIT, fact)
        if run:
            outcome = MENDED if run[4] else FAILED if run[2] else PASSED
            runs.append(Run(run[1], outcome, run[3] or ""))
        elif edit and edit[1] in draft.files:
            edits.append(LineEdit(*edit.groups()))
    undone: list[str] = []
    for listed in _after(_PUT_BACK, draft.facts):
        undone += listed.split(", ")
    return Turn(
        parts=tuple(parts),
        is_ordered=len(prompts) == 1,
        changed=draft.files_modified,
        undone=tuple(undone),
        runs=tuple(runs),
        edits=tuple(edits),
        commits=tuple(map(MadeCommit, _after(_COMMITTED, draft.facts))),
    )


def _after(opening: str, facts: tuple[str, ...]) -> list[str]:
    return [fact.removeprefix(opening) for fact in facts if fact.startswith(opening)]
