"""Secrets that are known by the name that they are given."""

import re

from git_mem.redact.values import MARK, NOT_A_VALUE, QUOTED, QUOTES, is_prose, looks_generated

_HINTS = ("pass", "pwd", "secret", "token", "key", "credential")
# These count only at the end of a word. So does `pat`, a personal access token or a pattern.
_SHORT_HINTS = ("pw", "psw", "pswd", "psk", "creds", "jwt", "bearer", "pepper")
_ASSIGNMENT = rf"""(?x)
    (?: {"|".join(_HINTS)}|auth|sess|salt|sig | (?:{"|".join(_SHORT_HINTS)}|pat)(?![a-z]) )
    [\w-]{{0,40}}+
    (?P<sign> (?:\\?["'`]\]?|\*\*)? (?::[ ]str(?:ing)?(?=[ ]=))? [ \t]{{0,20}}+
              (?:=>|[:?]=|=(?!=)|:(?!:)|\uff1a) (?:\*\*(?=[ ]))? [ \t]{{0,20}}+
              (?:[|>]-?\r?\n[ ]{{1,40}}+ | (?<=:[ ])(?:&\w{{1,40}}+|!!str)[ ](?=[\w"']))?
            | ["']?,?\s{{1,40}}+["']?value["']?[:=][ ]? | ["'],[ ]?(?=["']) | >(?=[^\s<]+</)
            | [ ](?:is[ ]|to[ ]|was[ ])?(?=[^\s-]) )
    (?P<value> {QUOTED} | `[^\s`]{{1,2000}}+` | (?<=\w>)[^\s<]{{1,500}}+
             | ["']?[^\s"'`]{{1,500}}+ )
"""
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# These are matched with a name in lower case, its words joined by `_`.
_NAME_END = (
    r"(?:_(?:prod|production|dev|stage|staging|test|qa|live|local|ro|rw|old|new|admin|v?\d+))*$"
)
_SURE_NAME = rf"""(?x)
    (?: pass(?:word|wd|phrase) | secret | token | credentials? | (?<!by)(?<!com)(?<=.)pass
      | _(?:pwd?|pswd?|psk) | (?:root|bind)pw | (?:basic|master|redis|redis_?cli)_?auth
      | (?:^|_) (?:git_?(?:hub|lab|ea)|gh|ado|azdo|azure|devops(?:_ext)?|docker(?:_?hub)?|jira) _pat
      | (?:api|access|secret|private|signing|encryption|account|auth|master)_?key(?:_base)? )
    {_NAME_END}
"""
_LIKELY_NAME = rf"""(?x)
    pass(?:word|wd|phrase|code) | secret | token(?!iz) | credential | sess(?:ion_?)?id
    | (?:^|_) (?: pass | pwd | (?:api|app)?keys? | auth | authorization | salt | sig(?:nature)?$ )
      (?:_|$)
    | (?:^|_) (?: {"|".join(_SHORT_HINTS)} | pat ) {_NAME_END}
"""
# A name with one of these words is about a secret, or is another kind of key.
_HARMLESS_WORDS = (
    "public pub publishable cache primary foreign sort partition idempotency object row file path "
    "dir url uri endpoint name type kind field header id ids length size limit count ttl timeout "
    "expiry expires at algorithm alg method version fingerprint hash arn ref"
)
# Before "pass", a plural subject makes it a verb, and a count a round of work.
_NO_OWNER = r"""(?ix) (?: [^\Wsui]s | [`)] | \b(?: \d+ | all | both | they | now | still | also | to
    | not | should | must | will | first | second | third | next | last | final | one ) ) \**[ ]$"""
_AN_ACCOUNT = r"(?i)\b(?:user(?:name)?|login|account|admin|root|postgres)\b|\w@\w"
_CALL = r"(?i)[&*!]?[a-z_][\w.:]*[(\[{<].*"
_ATTRIBUTE = r"(?i)[&*$]?[a-z_]+(?:(?:\??\.|->|::)[a-z_]+)+[!,;)}]*"


def may_name_a_secret(lowered: str) -> bool:
    others = ("authorization", "sessid", "sessionid", "salt", "sig=", "signature")
    for hint in (*_HINTS, *_SHORT_HINTS, *others):
        if hint in lowered:
            return True
    if "pat" in lowered and any(f"pat{end}" in lowered for end in "=:_ \"'`\\"):
        return True
    return "auth" in lowered and lowered.count("auth") > lowered.count("author")


def without_assignments(text: str) -> str:
    # The dotted capital I is the one letter that grows in lower case, which would shift positions.
    lowered = text.replace("\u0130", "I").lower()
    pattern = re.compile(_ASSIGNMENT)
    kept = []
    position = 0
    match = pattern.search(lowered)
    while match:
        # A harmless "value" may be the name of the next assignment: `the secret password=x`.
        start = match.start("value")
        end = _end_of_secret(text, match)
        if end:
            kept += [text[position:start], MARK]
            position = start = end
        match = pattern.search(lowered, start)
    return "".join(kept) + text[position:]


def _end_of_secret(text: str, match: re.Match[str]) -> int | None:
    """Where the secret ends, if this is the assignment of one."""
    sign = match["sign"]
    start, end = match.span("value")
    lead = text[max(match.start() - 60, 0) : match.start()]
    before = lead.rstrip(_NAME_CHARACTERS)
    name = lead[len(before) :] + text[match.start() : match.start("sign")]
    value = text[start:end]
    is_only_next = sign in (" ", " is ", " to ", " was ")
    if is_only_next and value.isalpha() and value.islower() and not name.startswith("-"):
        return None
    if before.endswith(("?", "&")) and sign == "=":
        value = value.partition("&")[0]
    end = start + len(value)

    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.strip("-")).lower()
    is_sure = _is_sure_name(name, words, sign, value) and not _ends_a_phrase(before, name, sign)
    if not (is_sure or _is_likely_name(name, words)) or re.fullmatch(NOT_A_VALUE, value):
        return None
    if is_only_next:
        is_secret = _follows_its_name(text, name, start, end, is_sure=is_sure)
    elif not is_sure or (sign.strip("\"' ") == "," and not name.isupper()):
        is_secret = looks_generated(value)
    else:
        is_secret = _is_literal(name, sign, value, text[end : end + 40])
    if not (is_secret and value):
        return None
    # The pattern reads only so much of a value, so that rejecting one takes little time.
    while end - start >= 500 and end < len(text) and text[end] not in " \t\r\n\"'`,":
        end += 1
    return end


def _is_sure_name(name: str, words: str, sign: str, value: str) -> bool:
    """Whether anything that is given this name is a secret, however it looks."""
    if words == "pass":
        is_field = name == "pass" and (sign == ":" or value.startswith(QUOTES))
        return sign == "=" or name.startswith("-") or is_field
    if words == "pwd":
        return sign == "=" and not (name == "PWD" and value.startswith(("/", "~")))
    return bool(re.search(_SURE_NAME, words))


def _ends_a_phrase(before: str, name: str, sign: str) -> bool:
    """Tells "all checks pass:" and "the second pass:" from "the staging pass:"."""
    if name != "pass" or sign.replace("*", "") != ": ":
        return False
    line = before.rpartition("\n")[2]
    return bool(re.search(_NO_OWNER, line)) and not re.search(_AN_ACCOUNT, line)


def _is_likely_name(name: str, words: str) -> bool:
    """Whether a value with this name is a secret if it looks like one."""
    if name in ("PASS", "PWD") or not re.search(_LIKELY_NAME, words):
        return False
    parts = words.split("_")
    if parts[0] in ("public", "pub") or parts[-1] in _HARMLESS_WORDS.split():
        return False
    return parts[-1] != "key" or set(_HARMLESS_WORDS.split()).isdisjoint(parts[-2:])


def _follows_its_name(text: str, name: str, start: int, end: int, *, is_sure: bool) -> bool:
    """For `--password x`, `PASSWORD 'x'` and `the password is x`, which have no sign."""
    value = text[start:end]
    if name.startswith("-") and is_sure and text.endswith(f"{name} ", 0, start):
        takes_none = name.startswith(("--no-", "--ask-", "--with-", "--show-", "--use-"))
        return not takes_none and not is_prose(text, start, end)
    if name.upper() == "PASSWORD" and value.startswith("'"):
        statement = text[max(start - 200, 0) : start].upper()
        if " USER " in statement or " ROLE " in statement or name.isupper():
            return True
    return (is_sure or name.startswith("-") or "_" in name) and looks_generated(value)


def _is_literal(name: str, sign: str, value: str, after: str) -> bool:
    """Tells `password: hunter2` from `password: reset it` and `token = fetch()`."""
    unescaped = value.lstrip("\\")
    if not unescaped or unescaped.startswith(QUOTES) or sign.endswith(">"):
        return True
    if sign == "=" and name.isupper():
        return True
    if _is_code(name, sign, value):
        return False
    is_word = value.rstrip(".,;:)").replace("-", "").isalpha()
    if sign == "=" or not is_word or looks_generated(value):
        return True
    rest = after.partition("\n")[0].strip()
    return not value.endswith((",", ";")) and (not rest or rest.startswith("#"))


def _is_code(name: str, sign: str, value: str) -> bool:
    """Tells `password=self.password` from `password=correct.horse`."""
    has_hint = any(hint in value.lower() for hint in _HINTS)
    if re.fullmatch(_ATTRIBUTE, value):
        return sign != "=" or has_hint
    variable = value.rstrip(",;)}").lstrip("*&")
    if has_hint and variable.replace("_", "").isalpha():
        if variable != value or (variable.lower() == name.lower() and sign != ": "):
            return True
        return sign.endswith("= ") and not (variable.isalpha() and variable.islower())
    return bool(re.fullmatch(_CALL, value)) and not looks_generated(value.partition("(")[0])
