"""Finding strings that look like credentials, by their look and not by a known shape. Pure.

The redactor destroys what it finds, so it must be sure. This only holds text back, so it need not.
"""

import re
from collections import Counter

from git_mem.redact import passwords, redact
from git_mem.redact.spelling import odd_pairs

# Every rule of this module needs one, and most prose has none.
_LONG_WORD = re.compile(r"(?<![\w!@#$%^&*+?~/-])[\w!@#$%^&*+?~/-]{12}")
_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9+/_-]{13,}+")
_WITH_SYMBOLS = re.compile(r"(?<![^\s\"'`=:])[\w!@#$%^&*+?~-]{12,}+(?![^\s\"'`,.;)])")
_PART = re.compile(r"[A-Za-z0-9]+")
_HEX = re.compile(r"(?:0x|[gv])?(?:[0-9a-f]+|[0-9A-F]+)")
# Random, and made to be shown.
_PUBLIC = re.compile(
    r"""(?x)
    \b(?: (?i:sha-?(?:1|256|384|512)|md5|h1)[-:=/]/? | (?:ssh-\w+|ecdsa-sha2-\w+)[ ]
        | (?:toolu|srvtoolu|msg|req|call|session|chatcmpl|cus|evt|pi|ch|sub|price|acct|pk_live
            |pk_test|PR|PRR|PRRT|PRRC|IC|diff)[_-] | GHSA- | base64,
        | node_id\W{1,5} | boundary=
        | (?:nix/store|var/folders|thread|message|job)/ ) [\w+/=-]++
    | \b0[0-7][0-9A-HJKMNP-TV-Z]{24}\b
    | \b(?:Qm[1-9A-Za-z]{44}|baf[a-z2-7]{50,}|k51qzi5uqu5[a-z0-9]+)\b
    | \b\d{6,14}-\w{20,40}\.apps\.googleusercontent\.com
    | \beyJhbGci\w{1,40}+(?=\.\.\.)
    """
)
_SECRET_WORD = r"(?i:(?<![a-z])(?:key|token|secret|password|passwd|passphrase|credential)s?\b)"
# After such a word, even a UUID or what is called a hash is suspect.
_NAMED_HEX = re.compile(
    _SECRET_WORD
    + r"(?P<between>[^\n]{1,30}?)\b(?P<value>[0-9a-fA-F][0-9a-fA-F-]{23,}+)\b(?!\.[a-z])"
)
_ONLY_A_LINK = re.compile(r"\W*(?:(?:is|was|now|to)\W+)*")
_HASH_WORD = re.compile(r"(?i)commit|hash|sha|md5|digest|sum\b|fingerprint|\bid\b|[/.]")
_COMMIT_LENGTHS = (40, 64)
_LONG_HEX = re.compile(r"(?<![^\W_])(?:0x)?([0-9a-f]{20,}+|[0-9A-F]{20,}+)(?![^\W_]|\.[a-z])")
_MANY_HEX_DIGITS = re.compile(r"[0-9a-fA-F][0-9a-fA-F]{19}")  # far quicker to look for
# What stands before hex that is not bare: a word for a hash, or the address of a commit.
_CALLED_A_HASH = re.compile(
    r"""(?ix) (?: (?: commit | hash | sha-?\d* | md5 | digest | checksum | sum | fingerprint
                    | object | \b(?:tree|blob|parent|rev|revision|revert)
                    | stash@\{\d+ | \brefs/\S+ | (?:trace|request|build)[ _-]?id | \btrace
                  ) s? (?:[ ](?:is|was))? \W{1,4}
                | /(?:compare|raw|ci|\+)/ | \w\.\.\.? | \w/[\w.-]+@ | gist\.github\.com/\S* ) \Z"""
)
# On a line of git's own, hex of an id's length may be another repository's object.
_GITS_LINE = re.compile(r"(?:^|[;&|`$] ?)git [a-z-]|\brefs/|\bobject\b")
_LEAST_HEX_DIGITS = 7  # different ones; fewer make a mask or a test's value
_LEAST_ODD_PAIRS = 8
_LEAST_ODD_SHARE = 0.42


def suspects(text: str) -> list[str]:
    """The strings in `text` that may be credentials. Some may be the ids of git's objects."""
    # An earlier release may have stored what the redactor now knows.
    redacted = redact(text)
    found: list[str] = []
    if redacted != text:
        found += Counter(text.split()) - Counter(redacted.split())
    found += passwords.stated(text)
    if not _LONG_WORD.search(text):
        return list(dict.fromkeys(found))
    text = _PUBLIC.sub(" ", text)
    found += filter(_looks_random, _RUN.findall(text))
    found += filter(_looks_like_a_managers_password, _WITH_SYMBOLS.findall(text))
    found += _named_hex(text)
    if _MANY_HEX_DIGITS.search(text):
        found += _bare_hex(text)
    return list(dict.fromkeys(found))


def long_hex(text: str) -> list[str]:
    """Each run of hex that is long enough to be a key, or else the id of an object."""
    return _LONG_HEX.findall(text) if _MANY_HEX_DIGITS.search(text) else []


def _looks_random(run: str) -> bool:
    """Whether the whole of it, or one part of a path or a name, is unlike words."""
    pairs = odd = 0
    for part in _PART.findall(run):
        if len(part) < 5 or _HEX.fullmatch(part):
            continue
        its_odd = odd_pairs(part)
        if len(part) >= 14 and _are_many(its_odd, len(part) - 1):
            return True
        pairs += len(part) - 1
        odd += its_odd
    is_mixed = not (run.islower() or run.isupper())
    return is_mixed and pairs >= 16 and _are_many(odd - 3, pairs)


def _looks_like_a_managers_password(word: str) -> bool:
    """Its symbols would cut it into parts that are too short to judge."""
    if word.islower() or word.isupper() or not re.search(r"[!@#$%^&*]", word):
        return False
    return _are_many(odd_pairs(word), len(word) - 1) and not word.startswith(("$", "%", "@"))


def _are_many(odd: int, pairs: int) -> bool:
    return odd >= _LEAST_ODD_PAIRS and odd >= pairs * _LEAST_ODD_SHARE


def _named_hex(text: str) -> list[str]:
    found = []
    for match in _NAMED_HEX.finditer(text):
        between, value = match.group("between", "value")
        may_be_a_hash = len(value) in _COMMIT_LENGTHS or _HASH_WORD.search(between)
        if value.strip("-0") and (_ONLY_A_LINK.fullmatch(between) or not may_be_a_hash):
            found.append(value)
    return found


def _bare_hex(text: str) -> list[str]:
    found = []
    for match in _LONG_HEX.finditer(text):
        value = match[1]
        is_varied = len(set(value)) >= _LEAST_HEX_DIGITS and not value.isdigit()
        if not is_varied or _CALLED_A_HASH.search(text, max(match.start() - 80, 0), match.start()):
            continue
        before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + 40].partition("\n")[0]
        if len(value) not in _COMMIT_LENGTHS or not _GITS_LINE.search(before + after):
            found.append(value)
    return found
