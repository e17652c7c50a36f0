"""Reading a memory that formats 1 and 2 wrote, in a store, an export or a ref. Pure.

They had no field for a memory's kind, nor for what a turn did, and put both in words. Those words
are released, so nothing here follows what capture writes today. Only whose words they were is
judged as it now is, since those formats took every prompt for the user's.
"""

import re
from collections.abc import Iterable, Sequence

from git_mem import voices
from git_mem.english import prose
from git_mem.frozen import replace
from git_mem.model import COMMIT, COMMIT_SOURCE, FOREIGN, NOTE, RULE, SUMMARY, TURN, Draft
from git_mem.text import one_line
from git_mem.turn import (
    AGENT,
    FAILED,
    MENDED,
    PASSED,
    QUESTION,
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
# Where a line must have begun, before a prompt was put on one.
_LINE_START = r" (?=#{1,6} \w|[❯➜⎿] |Traceback \(|\[…\] )|(?<=\[…\]) "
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


def upgraded(draft: Draft, rules: Sequence[str] = ()) -> Draft:
    """`rules` are the paragraphs that became rules in its conversation."""
    kind = kind_of(draft.source, draft.key)
    if kind == RULE:
        return demoted(draft) or replace(draft, kind=kind)
    if kind != TURN or draft.type == SUMMARY:
        return replace(draft, kind=kind)
    draft = replace(draft, kind=kind, narrative=draft.narrative.removeprefix(UNEXPLAINED).lstrip())
    return replace(draft, turns=(_turn(draft, rules),))


def demoted(rule: Draft, prompts: Iterable[str] = ()) -> Draft | None:
    """A rule as mere talk, if it is seen not to be the user's. `prompts` are its conversation's.

    A rule is a paragraph of a prompt, and a prompt was kept as one line.
    """
    paragraph = rule.narrative
    wholes = []
    for prompt in prompts:
        before, found, after = prompt.partition(one_line(paragraph) or "\n")
        if found:
            wholes.append(f"{before.strip()}\n\n{paragraph}\n\n{after.strip()}")
    said = [voices.of(whole) for whole in wholes or [paragraph]]
    title = set(prose.words(rule.title.removesuffix("…")))
    for parts in said:
        own = prose.words(" ".join(part.text for part in parts if part.speaker == USER))
        if title <= set(own) or all(part.speaker == USER for part in parts):
            return None
    speaker = next(part.speaker for part in said[0] if part.speaker != USER)
    turn = Turn(parts=(Part(speaker, paragraph),))
    return replace(rule, kind=TURN, type="discovery", turns=(turn,))


def _parts(prompt: str, rules: Sequence[str]) -> list[Part]:
    question, arrow, answer = prompt.partition("? → ")
    if arrow:
        return [Part(QUESTION, f"{question}?"), *voices.of(answer)]
    for paragraph in rules:
        prompt = prompt.replace(one_line(paragraph) or "\n", f"\n\n{paragraph}\n\n")
    return list(voices.of(re.sub(_LINE_START, "\n", prompt)))


def _turn(draft: Draft, rules: Sequence[str]) -> Turn:
    prompts = [line for line in draft.subtitle.split("\n") if line]
    parts = [part for prompt in prompts for part in _parts(prompt, rules)]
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
        may_have_had_private_text=True,
    )


def _after(opening: str, facts: tuple[str, ...]) -> list[str]:
    return [fact.removeprefix(opening) for fact in facts if fact.startswith(opening)]
