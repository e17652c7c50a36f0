"""The redactor that store format 1 was released with. Never change it.

Nothing is stored through it. Tombstones, fingerprints and turns' receipts are hashes of redacted
text, which no migration can make again. This tells what they are for a record that comes back.
"""

import re

MARK = "[redacted]"

_PRIVATE_TAG = r"(?i)<(?P<closing>/?)private(?:\s[^<>]{0,200})?>"
_PRIVATE_KEY = (
    r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r".*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)"
)
# What each provider's keys begin with, and the rest of one.
_TOKENS = (
    (("sk-",), r"(?=ant-|proj-|(?<![_-]sk-)(?:[\w-]{0,200}[\dA-Z]|[a-z]{20}))[\w-]{16,}+"),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"\w{10,}+"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{16,}+"),
    (("glpat-", "glrt-", "xapp-", "pypi-AgE", "GOCSPX-", "AIza", "ya29."), r"[\w-]{16,}+"),
    (("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-"), r"[\w-]{10,}+"),
    (("hf_", "npm_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_"), r"[A-Za-z0-9]{24,}+"),
    (("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    (("SG.",), r"[\w-]{16,}+\.[\w-]{16,}+"),
    (("eyJ",), r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    (("AGE-SECRET-KEY-",), r"\w{20,}+"),
    (("hooks.slack.com/services/",), r"[\w/]{20,}+"),
)
# Only an ASCII letter or digit joins a key to the word before it: Chinese has no spaces.
_TOKEN_START = r"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
# A hint in lower case, and a pattern whose first group is kept.
_AFTER_A_LEAD = (
    ("://", r"(://[^\s:/@\[]{0,200}+:)(?!\d{1,5}/)(?:[^\s/]{1,500}|[^\s@:]{1,100}+)(?=@)"),
    ("://", r"(?a)(://)(?=\w{0,200}\d)\w{20,500}+(?=@)"),
    ("</", r"(?i)(<(password|secret|token|api_?key)>)[^<\s]{1,500}+(?=</\2>)"),
    ("_key=", r"(?a)([A-Z]_KEY=[\"']?)(?=[\w+/-]{0,200}\d)[\w+/=-]{12,}+"),
    ("authorization", r"(?i)(authorization\W{1,5}(?:basic|bearer|token) )[\w.~+/=-]{8,}+"),
    ("bearer ", r"(?i)(\bbearer )(?=[\w.~+/-]{0,100}\d)[\w.~+/=-]{12,}+"),
    ("curl ", r"(\s(?:-u|--user)[ =]?[\"']?[^\s:]{1,200}+:)[^\s\"']++"),
    ("mysql", r"(\bmysql\w{0,10} [^\n]{0,200}?(?<= )-p)\S++"),
    ("sshpass", r"(\bsshpass -p ?)\S++"),
)
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key", "credential")
_ASSIGNMENT = r"""(?ix)
    (?P<name> (?:pass(?:word|wd|phrase) | secret | token) (?:_(?:prod|dev|staging|test|\d{1,2}))?
            | (?<=_)(?:pass|pwd) | \b(?:pass|(?-i:[Pp]wd))(?==) | (?<=;)pwd
            | (?:api|access|secret|private|signing|encryption|account|auth|master)[_-]?key(?:_base)?
            | credentials? )
    (?P<sign> (?:\\?["'`]\]?|\*\*)? (?::[ ]str(?:ing)?(?=[ ]=))? [ \t]{0,20}+
              (?:=>|:=|=(?!=)|:(?!:)|\uff1a) (?:\*\*(?=[ ]))? [ \t]{0,20}+ | [ ](?=[^\s-]) )
    (?P<value> \\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w)){1,2000}+\\?" | '[^'\n]{1,2000}+'
             | `[^\s`]{1,2000}+` | ["']?[^\s"'`]{1,2000}+ )
"""
_NOT_A_VALUE = r"""(?ix)
    \\?["'`]? (?: \$[{(]?[a-z_]+[})]? | \$\{\{.* | \$\(.* | <[^>]*> | \{.*
             | \[redacted\].* | \*+ | \.{3}
             | none | null | nil | true | false | str | string | bytes ) \\?["'`]? [,;.)]*
"""
_QUOTES = ('"', "'", "`")
_CALL = r"(?i)[a-z_][\w.]*[(\[].*"
_ATTRIBUTE = r"(?i)[a-z_]+(?:\.[a-z_]+)+[,;)]*"


def redact(text: str) -> str:
    """`text` without its private passages, and with each secret replaced by a mark."""
    lowered = text.lower()
    if "<private" in lowered:
        text = _without_private(text)
        lowered = text.lower()
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MARK, text)
    for prefixes, rest in _TOKENS:
        for prefix in prefixes:
            if prefix in text:
                text = re.sub(_TOKEN_START + re.escape(prefix) + rest, MARK, text)
    for hint, pattern in _AFTER_A_LEAD:
        if hint in lowered:
            text = re.sub(pattern, rf"\1{MARK}", text)
    if any(hint in lowered for hint in _SECRET_HINTS):
        text = _without_assignments(text)
    return text


def _without_private(text: str) -> str:
    kept = []
    depth = 0
    position = 0
    for tag in re.finditer(_PRIVATE_TAG, text):
        if depth == 0:
            kept.append(text[position : tag.start()])
        if tag["closing"]:
            depth = max(depth - 1, 0)
        else:
            depth += 1
        position = tag.end()
    if depth == 0:
        kept.append(text[position:])
    return "".join(kept)


def _without_assignments(text: str) -> str:
    pattern = re.compile(_ASSIGNMENT)
    kept = []
    position = 0
    match = pattern.search(text)
    while match:
        # A harmless "value" may be the name of the next assignment: `the secret password=x`.
        start = match.start("value")
        if _assigns_a_secret(match):
            kept += [text[position:start], MARK]
            position = start = match.end()
        match = pattern.search(text, start)
    return "".join(kept) + text[position:]


def _assigns_a_secret(match: re.Match[str]) -> bool:
    """Tells `password: hunter2` from `password: reset it` and `token = fetch()`."""
    text = match.string
    sign, value = match.group("sign", "value")
    if re.fullmatch(_NOT_A_VALUE, value):
        return False
    if sign == " ":
        before = text[max(match.start() - 30, 0) : match.start()]
        return bool(re.search(r"--[\w-]*$", before))
    unescaped = value.lstrip("\\")
    if not unescaped or unescaped.startswith(_QUOTES):
        return True
    is_environment_variable = sign == "=" and match["name"].isupper()
    if not is_environment_variable and _is_code(sign, value):
        return False
    is_word = value.rstrip(".,;)").replace("-", "").isalpha()
    if "=" in sign or not is_word:
        return True
    return match.end() == len(text) or text[match.end()] in "\r\n"


def _is_code(sign: str, value: str) -> bool:
    """Tells `password=self.password` from `password=correct.horse`."""
    if re.fullmatch(_ATTRIBUTE, value):
        return sign != "=" or any(hint in value.lower() for hint in _SECRET_HINTS)
    return bool(re.fullmatch(_CALL, value))
