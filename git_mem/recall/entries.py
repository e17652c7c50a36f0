"""Reading the entries of a conversation's account, and taking forgotten words out of them."""

import json
import re
from collections.abc import Collection

from git_mem import files
from git_mem.capture.in_hook.payloads import Json, mapping, mappings, string
from git_mem.clients.contract import HAND_OVER, Told
from git_mem.frozen import Frozen
from git_mem.recall import accounts
from git_mem.store.phrases import MARK, Phrases

_REF = r"[#S][1-9]\d{0,14}\b"


class Entry(Frozen):
    """All that one event told one agent."""

    about: Json
    told: tuple[Told, ...]

    @property
    def at(self) -> float:
        at = self.about.get("at")
        return at if isinstance(at, float) and 0 < at < 1e11 else 0

    def field(self, name: str) -> str:
        return string(self.about, name)


def read(path: str) -> Entry | None:
    """None if it is gone or damaged."""
    try:
        saved = dict(mapping(json.loads(files.content(path))))
    except (ValueError, RecursionError):
        return None
    told = []
    for part in mappings(saved.pop("told", None)):
        given = mapping(part.get("reasons"))
        reasons = {ref: string(given, ref) for ref in given}
        told.append(Told(string(part, "text"), string(part, "kind"), reasons))
    entry = Entry(saved, tuple(told))
    return entry if entry.at and told else None


def rows(text: str) -> list[str]:
    """Each line of a told text, together with the indented lines that follow it."""
    return re.split(r"\n(?! )", text) if text else []


def ref_of(row: str) -> str:
    """The memory that a row tells, which is named at its start. Empty for any other row."""
    found = re.match(rf"(?:- )?({_REF})", row)
    return found[1] if found else ""


def refs_in(row: str) -> list[str]:
    """All in a row that looks like a memory's id."""
    return list(dict.fromkeys(re.findall(_REF, row)))


def erase(home: str, refs: Collection[str], sessions: Collection[str], phrases: Phrases) -> None:
    """Of the forgotten memories `refs`, which came from those conversations and had those words."""
    for path in accounts.begin_forgetting(home):
        entry = read(path)
        if entry is None:
            files.discard(path)
            continue
        # A reason names the words that a memory shared with the prompt.
        keeps_reasons = entry.field("session") not in sessions
        left = [_without(each, refs, phrases, keeps_reasons) for each in entry.told]
        if [(t.text, t.reasons) for t in left] != [(t.text, t.reasons) for t in entry.told]:
            accounts.write(path, entry.about, left)


def _without(told: Told, refs: Collection[str], phrases: Phrases, keeps_reasons: bool) -> Told:
    """A row goes whole: words that were cut short to fit it are no longer known as phrases."""
    kept = []
    reasons = {ref: reason * keeps_reasons for ref, reason in told.reasons.items()}
    unplaced = {ref for ref in reasons if ref in refs}
    for row in rows(told.text):
        named = {ref for ref in refs_in(row) if ref in refs}
        unplaced -= named
        if named or phrases.are_in(row):
            reasons.pop(ref_of(row), None)
            kept.append(MARK)
        else:
            kept.append(row)
    if unplaced or told.kind == HAND_OVER:  # which names no memory, and may put one in other words
        return Told("", told.kind)
    return Told("\n".join(kept), told.kind, {r: why for r, why in reasons.items() if r not in refs})
