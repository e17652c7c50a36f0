"""Removing secrets and `<private>` text before anything is written.

Every pattern starts at a literal or a word boundary and has bounded or possessive repeats, so the
time is linear. Patterns are compiled only when a cheap substring test says that they may match,
because agent hooks call this on every tool use.
"""

from git_mem.redact.assignments import may_name_a_secret, without_assignments
from git_mem.redact.leads import without_led_secrets
from git_mem.redact.private import without_private
from git_mem.redact.tokens import without_tokens
from git_mem.redact.values import MARK

__all__ = ["MARK", "redact"]


def redact(text: str) -> str:
    """`text` without its private passages, and with each secret replaced by a mark."""
    lowered = text.lower()
    if "<private" in lowered:
        text = without_private(text)
        lowered = text.lower()
    text = without_led_secrets(without_tokens(text), lowered)
    if may_name_a_secret(lowered):
        text = without_assignments(text)
    return text
