"""Telling a secret from the placeholders and prose that stand where one could."""

import re

MARK = "[redacted]"
QUOTES = ('"', "'", "`")
QUOTED = r"""\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w)){1,2000}+\\?"|'[^'\n]{1,2000}+'"""
NOT_A_VALUE = r"""(?ix)
    \\?["'`]? (?: \$[{(]?[a-z_]+[})]? | (?-i:\$[A-Z_][A-Z\d_]+) | \$[{(].* | %\w+% | %[sqvw]
             | <[^>]*>? | \{.* | (?<=")[ ]?\+.* | x+ | (?-i:PASS|PASSWORD|TOKEN|SECRET|KEY)
             | \[redacted\].* | \W+ | none | null | nil | true | false | undefined | \d
             | str | string | bytes | bool | boolean | int | number )
    (?:\\n.*)? \\?["'`]? [,;.:)}\]]*
"""
# Where one of these stands near an option, the option is being talked about.
_PROSE_WORDS = (
    "a an the to and or is are was be as for from in of on with without when if that not now no "
    "it its by but can option options optional flag flags argument arguments parameter value "
    "support required handling how"
)


def is_prose(text: str, start: int, end: int) -> bool:
    """Tells `a --password option` from `login --password hunter`, given where the word is."""
    word = text[start:end].rstrip(".,;:)")
    if not word.replace("-", "").replace("'", "").isalpha() or word.startswith(QUOTES):
        return False
    if not (word.islower() or word.isupper() or word.istitle()):
        return False
    before = text[max(start - 60, 0) : start].rpartition("\n")[2].split()[-3:]
    after = text[end : end + 60].partition("\n")[0].split()[:2]
    return not set(_PROSE_WORDS.split()).isdisjoint([*before, word.lower(), *after])


def looks_generated(value: str) -> bool:
    """Whether letters and digits, or the two cases, are mixed as they seldom are in a name."""
    value = value[:80].strip("\\\"'`,;.)}")
    if len(value) < 8 or " " in value or "://" in value or "(" in value:
        return False
    if re.fullmatch(r"[~.]*(?:/[\w.-]+)+\.\w{1,5}|\d[\d:.T-]+Z", value):
        return False
    for part in re.findall(r"[A-Za-z\d+/]{8,}", value):
        changes = len(re.findall(r"\d[A-Za-z]|[A-Za-z](?=\d)|[a-z][A-Z](?![a-z]{2})", part))
        if changes >= 3 or (changes and part == value and "/" not in part and not part.isalpha()):
            return True
    return False
