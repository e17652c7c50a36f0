"""A commit as a memory, typed from its message. Pure."""

import re

from git_mem import dates
from git_mem.english import vocabulary
from git_mem.git.history import Commit
from git_mem.model import COMMIT, COMMIT_SOURCE, MOST_FILES, Draft
from git_mem.redact import redact
from git_mem.store import format_1_redaction
from git_mem.store.validation import validate, with_former_fingerprints
from git_mem.text import shorten

_MOST_TITLE = 300
_MOST_NARRATIVE = 20_000
_LAST_SECOND = 253_402_300_799  # of the year 9999
_TRAILER = r"(?im)^(?:signed-off-by|co-authored-by|reviewed-by|change-id): .*\n?"
_CONVENTIONAL = {
    "fix": "bugfix",
    "bugfix": "bugfix",
    "hotfix": "bugfix",
    "feat": "feature",
    "feature": "feature",
    "refactor": "refactor",
    "perf": "refactor",
    "adr": "decision",
    "decision": "decision",
} | dict.fromkeys(("build", "chore", "ci", "doc", "docs", "revert", "style", "test"), "change")
_MENTIONS_A_FAULT = r"\b(?:fix(?:e[sd])?|bug|crash(?:es)?|regression|deadlock)\b|修复"


def draft(commit: Commit) -> Draft:
    # Redacted whole, because a private passage may begin in the subject and end in the body.
    message = commit.message[: 5 * _MOST_NARRATIVE]
    redacted = redact(message)
    former = format_1_redaction.redact(message)
    if former == redacted:
        return _draft(commit, redacted)
    return with_former_fingerprints(validate(_draft(commit, redacted)), _draft(commit, former))


def _draft(commit: Commit, message: str) -> Draft:
    subject, _, body = message.strip().partition("\n")
    if len(subject) > _MOST_TITLE:
        body = f"{subject}\n{body}"
    return Draft(
        title=shorten(subject, _MOST_TITLE).strip() or "(no message)",
        type=type_of(subject),
        narrative=shorten(re.sub(_TRAILER, "", body).strip(), _MOST_NARRATIVE),
        files_modified=tuple(commit.changes)[:MOST_FILES],
        created_at=dates.from_epoch(min(commit.time, _LAST_SECOND)),
        commit=commit.oid,
        kind=COMMIT,
        source=COMMIT_SOURCE,
        author=commit.author,
    )


def type_of(subject: str) -> str:
    subject = subject.lower()
    prefix, colon, rest = subject.partition(": ")
    label = prefix.partition("(")[0].removesuffix("!")
    if colon and label in _CONVENTIONAL:
        return _CONVENTIONAL[label]
    has_label = colon and " " not in prefix
    first = _first_word(rest if has_label else subject)
    for kind, verbs in vocabulary.VERBS.items():
        if vocabulary.is_among(first, verbs):
            return kind
    if first != "revert" and re.search(_MENTIONS_A_FAULT, subject):
        return "bugfix"
    return "change"


def _first_word(text: str) -> str:
    """Past any tags, such as `[ABC-12]`."""
    for word in text.split():
        if not word.startswith("["):
            return word.strip(":,")
    return ""
