"""Removing secrets and `<private>` text before anything is written.

Every pattern starts at a literal or a word boundary and has bounded or possessive repeats, so the
time is linear. Patterns are compiled only when a cheap substring test says that they may match,
because agent hooks call this on every tool use.
"""

import re

MARK = "[redacted]"

_PRIVATE_TAG = r"(?i)<(?P<closing>/?)private(?P<attributes>\s[^<>]{0,200})?>"
_PRIVATE_KEY = (
    r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r".*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)"
)

# Tokens that say what they are.

_SHORTEST_TOKEN = 15
# Names are words of one case, joined by marks. What was generated soon has a digit or a capital.
_GENERATED = r"(?=[\w+/.=-]{0,60}?(?:[a-z][A-Z\d]|[A-Z\d][a-z]\d|\d[A-Za-z]|[A-Z]\d|\d{8}))"
# What each provider's keys begin with, and the rest of one.
_TOKENS = (
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-lf- xapp- pypi-Ag GOCSPX- AIza", r"[\w-]{16,}+"),
    ("sk-", r"(?=(?:\w{1,12}-){0,3}(?:(?=[a-z]{0,19}[A-Z\d])[A-Za-z\d]{16}|[a-z]{24}))[\w-]++"),
    ("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", r"\w{10,}+"),
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AGE-SECRET-KEY- sm_aat_ sm_pat_ sm_sat_", r"\w{16,}+"),
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xoxc- FLWSECK- FLWSECK_TEST-", r"[\w-]{10,}+"),
    (
        "glpat- glrt- gldt- glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941 "
        "ya29. hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. dt0c01. dt0s01. "
        "pscale_tkn_ pscale_oauth_ pscale_pw_ tfp_ sq0atp- sq0csp- sha256~ tskey- AstraCS:",
        r"(?=[\w.:-]{20})[\w=-]++(?:[.:][\w=-]{2,}+)*+",
    ),
    (
        "hf_ npm_ gsk_ xai- pplx- r8_ api_org_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ "
        "lin_api_ lin_oauth_ ntn_ pnu_ pnb_ pul- rdme_ rubygems_ sntryu_ squ_ sqp_ sqa_ p8e- ico- "
        "CLOJARS_ shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af- sbp_ bkua_ nfp_ NRAK- dsapi",
        r"[A-Za-z\d]{24,}+",
    ),
    (
        "glsa_ sgp_ xkeysib- xsmtpsib- PMAK- HRKU- fo1_ fio-u- tk-us- duffel_test_ duffel_live_ "
        "dnkey- NRII- NRIQ- dckr_pat_ dckr_oat_ figd_ nvapi- tvly- lsv2_ pcsk_ CFPAT- CCIPAT_ "
        "sb_secret_ pat-na1- pat-eu1- phx_ rpa_ waka_ ATATT3 ATCTT3 ATBB AQVN EAAA 1//0 "
        "access-sandbox- access-development- access-production- access_token$production$",
        _GENERATED + r"[\w$=-]{22,}+",
    ),
    (
        "ops_eyJ sntrys_ glc_ fm1a_ fm1r_ fm2_ ABSK bedrock-api-key- eyJrIjoi xoxd- ZXlKaGJHY2lP "
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF AAAAAAAAAAAAAAAAAAAAA",
        _GENERATED + r"[\w+/%-]{32,}+=*+\w*+",
    ),
    ("AKCp cmVmdGtu EZAK EZTK EAAM EAAC EAAB EAAG", r"[A-Za-z\d]{50,}+"),
    ("secret_ re_ napi_ sk_ csk-", _GENERATED + r"(?:[A-Za-z\d]{8}_)?[A-Za-z\d]{24,}+\b"),
    ("AKIA ASIA ABIA ACCA", r"[A-Z\d]{16}\b"),
    ("LTAI", r"[A-Za-z\d]{12,20}\b"),
    ("API-", r"[A-Z\d]{26,32}\b"),
    ("A3-", r"[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}\b"),
    ("dapi key- SK NRJS-", r"(?:[a-f\d]{32}(?:-\d)?|(?<=S-)[a-f\d]{19})\b"),
    ("live_ test_", r"[a-f\d]{35}\b"),
    ("4b1d", r"(?=[a-z\d]{0,37}[A-Z])[A-Za-z\d]{38}\b"),
    ("v1.0-", r"[a-f\d]{24}-[a-f\d]{100,}+"),
    ("sl.", r"(?:u\.)?[\w=-]{130,}+"),
    ("YC", _GENERATED + r"[\w-]{38}(?![\w-])"),
    ("SG. sk.eyJ t1.9", r"[\w-]{16,}+\.[\w-]{16,}+"),
    ("pat. sat.", r"[\w-]{22}\.\w{24}\.\w{20}\b"),
    ("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    (
        "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ "
        "discord.com/api/webhooks/ discordapp.com/api/webhooks/ webhook.office.com/webhookb2/",
        r"[\w/@-]{20,}+",
    ),
)
# Only an ASCII letter or digit joins a key to the word before it: Chinese has no spaces.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_PREFIXES = [(prefix, rest) for prefixes, rest in _TOKENS for prefix in prefixes.split()]
# Tokens that are known by their middle or their end: a hint, and the whole of one.
_INFIXED = (
    (".atlasv1.", r"\b\w{14}\.atlasv1\.[\w=-]{40,}+"),
    ("Q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    (":AA", r"(?<!\d)\d{5,16}:AA[\w-]{32,}+"),
    ("-us", r"\b[a-f\d]{32}-us\d\d?\b"),
    ("_mmk", r"\b\w{36}_mmk\b"),
    (".acc", r"\b\w{7,40}\.\w{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30,}+"),
    ("pat", r"\bpat\w{14}\.[a-f\d]{64}\b"),
    (".G", r"\b[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}+"),
)

# Secrets that are known by what stands before them.

_QUOTED = r"""\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w)){1,2000}+\\?"|'[^'\n]{1,2000}+'"""
_ARGUMENT = rf"""(?P<value>{_QUOTED}|[^\s"'`|<>-][^\s"'`]{{0,500}}+)"""
_SECOND_ARGUMENT = rf"[^\s,()]{{1,200}}+, ?(?P<value>{_QUOTED})"
_PASSWORD_READERS = (
    "sudo -S|chpasswd|--password-stdin|--with-token|passwd --stdin|secret (?:set|put)"
)
_READS_A_PASSWORD = rf"[^\n|]{{0,200}}?(?:{_PASSWORD_READERS})"
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
# A program, and the option that takes its password.
_PASSWORD_OPTIONS = (
    ("login twine", "-p[ =]"),
    ("redis-cli valkey-cli", "-a "),
    ("mysql mariadb 7z unrar", "-p"),
    ("mongo cqlsh cypher-shell rabbitmqadmin", "-p ?"),
    ("sqlcmd bcp mosquitto_ ipmitool zip", "-P ?"),
    ("ldap", "-w ?"),
    ("-password", "-w "),
    ("-keychain", "-p "),
    ("ssh-keygen", "-[NP] "),
    ("openssl", "-k "),
    ("secret", "(?:-b|--body|--value|--secret-string)[ =]"),
    ("curl", r"""(?:-[uU]|--user|--proxy-user)[ =]?["']?[^\s:]{0,200}+:"""),
    ("http", r"""(?:-a|--auth)[ =]["']?[^\s:]{1,200}+:"""),
    ("smbclient rpcclient", r"""-U ?["']?[^\s%]{1,200}+%"""),
    ("lftp", r"""-u ["']?[^\s,]{1,200}+,"""),
    ("htpasswd", r"(?:-\w{0,5}n\w{0,5}(?<=[bB]) |-\w{0,5}b\w{0,5} (?:-\w )*\S{1,200} )\S{1,200} "),
)
_PROGRAMS = [(name, option) for names, option in _PASSWORD_OPTIONS for name in names.split()]
# A hint in lower case, and a pattern with the secret as its `value`.
_AFTER_A_LEAD = (
    ("://", r"://[^\s:/@\[]{0,200}+:(?!\d{1,5}/)(?P<value>[^\s/]{1,500}|[^\s@:]{1,100}+)(?=@)"),
    ("://", r"(?a)://(?=\w{0,200}\d)(?P<value>\w{20,500}+)(?=@)"),
    ("@tcp(", r":(?P<value>[^\s:]{1,200})@tcp\("),
    (
        "authorization",
        r"(?i)authorization\W{1,5}(?:basic|bearer|token|bot|api-?key|key|ssws|splunk|ntlm"
        r"|negotiate) (?P<value>[\w.~+/=:-]{8,}+)",
    ),
    ("bearer ", r"(?i)\bbearer (?=[\w.~+/-]{0,100}\d)(?P<value>[\w.~+/=-]{12,}+)"),
    ("identified ", r"(?i)\bidentified (?:with \w{1,40} )?by (?P<value>'[^'\n]{1,500}+')"),
    ("identified by", r"IDENTIFIED BY (?!PASSWORD|RANDOM)(?P<value>[^\s;]{1,500}+)"),
    ("sqlplus ", r"sqlplus (?:-\w )?\w{1,100}/(?P<value>[^\s@]{1,200}+)"),
    ("vault login ", r"vault login (?![\w-]{1,40}=)" + _ARGUMENT),
    ("rabbitmqctl ", r"rabbitmqctl (?:add_user|change_password) \S{1,200} " + _ARGUMENT),
    ("sshpass", r"\bsshpass -p ?" + _ARGUMENT),
    ("machine ", r"\blogin \S{1,200}\s{1,20}password " + _ARGUMENT),
    ("password for ", r"(?i)\bset password for \S{1,200} ?= ?(?P<value>'[^'\n]{1,500}+')"),
    ("-securestring ", r"(?i)ConvertTo-SecureString (?:-String )?" + _ARGUMENT + "(?= -As)"),
    ("auth=(", r"auth=\(" + _SECOND_ARGUMENT),
    ("basicauth(", r"BasicAuth\(" + _SECOND_ARGUMENT),
    ("echo ", rf"echo (?:-n )?{_ARGUMENT} ?\| ?{_READS_A_PASSWORD}"),
    ("printf ", rf"printf (?:\S?%s\S{{0,3}} )?{_ARGUMENT} ?\| ?{_READS_A_PASSWORD}"),
    ("<<<", rf"(?:{_PASSWORD_READERS})[^\n|<]{{0,200}}+<<< ?{_ARGUMENT}"),
)
_COOKIE_HEADER = r"""(?:[Cc]ookie["']?: ?|--cookie |COOKIE=)["']?[^\s=]{1,100}=[^\n"']{1,4000}+"""
_COOKIE = r"(?<==)[^\s;]{8,}+"

# Secrets that are known by the name that they are given.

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
    (?P<value> {_QUOTED} | `[^\s`]{{1,2000}}+` | (?<=\w>)[^\s<]{{1,500}}+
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
_NOT_A_VALUE = r"""(?ix)
    \\?["'`]? (?: \$[{(]?[a-z_]+[})]? | (?-i:\$[A-Z_][A-Z\d_]+) | \$[{(].* | %\w+% | %[sqvw]
             | <[^>]*>? | \{.* | (?<=")[ ]?\+.* | x+ | (?-i:PASS|PASSWORD|TOKEN|SECRET|KEY)
             | \[redacted\].* | \W+ | none | null | nil | true | false | undefined | \d
             | str | string | bytes | bool | boolean | int | number )
    (?:\\n.*)? \\?["'`]? [,;.:)}\]]*
"""
_QUOTES = ('"', "'", "`")
_CALL = r"(?i)[&*!]?[a-z_][\w.:]*[(\[{<].*"
_ATTRIBUTE = r"(?i)[&*$]?[a-z_]+(?:(?:\??\.|->|::)[a-z_]+)+[!,;)}]*"
# Where one of these stands near an option, the option is being talked about.
_PROSE_WORDS = (
    "a an the to and or is are was be as for from in of on with without when if that not now no "
    "it its by but can option options optional flag flags argument arguments parameter value "
    "support required handling how"
)


def redact(text: str) -> str:
    """`text` without its private passages, and with each secret replaced by a mark."""
    lowered = text.lower()
    if "<private" in lowered:
        text = _without_private(text)
        lowered = text.lower()
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MARK, text)
    text = _without_tokens(text)
    for hint, pattern in _AFTER_A_LEAD:
        if hint in lowered and (hint != "://" or "@" in text):
            text = re.sub(pattern, _without_value, text)
    if " -" in text:
        text = _without_password_options(text)
    if "cookie" in lowered:
        text = re.sub(_COOKIE_HEADER, _without_cookies, text)
    if _may_name_a_secret(lowered):
        text = _without_assignments(text)
    return text


def _may_name_a_secret(lowered: str) -> bool:
    others = ("authorization", "sessid", "sessionid", "salt", "sig=", "signature")
    for hint in (*_HINTS, *_SHORT_HINTS, *others):
        if hint in lowered:
            return True
    if "pat" in lowered and any(f"pat{end}" in lowered for end in "=:_ \"'`\\"):
        return True
    return "auth" in lowered and lowered.count("auth") > lowered.count("author")


def _without_private(text: str) -> str:
    tags = list(re.finditer(_PRIVATE_TAG, text))
    kept = []
    depth = 0
    position = 0
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        is_closed = following and following["closing"]
        if not tag["closing"] and not is_closed and _is_no_tag(tag):
            continue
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


def _is_no_tag(tag: re.Match[str]) -> bool:
    """Tells a passage that was left open from `List<Private>`, `<private key>` or talk of tags."""
    before = tag.string[max(tag.start() - 1, 0) : tag.start()]
    after = tag.string[tag.end() : tag.end() + 6]
    attributes = (tag["attributes"] or "").strip()
    if attributes and "=" not in attributes:
        return True
    if before in _QUOTES and after.startswith(before):
        return True
    is_type = tag[0].startswith("<Private") and before.isascii() and before.isalnum()
    return is_type or after.startswith((" tag ", " tags", " tag.", " tag,")) or after == " tag"


def _without_tokens(text: str) -> str:
    # There are many prefixes, and most text has few words that are long enough to hold one.
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    if not long_words:
        return text
    for prefix, rest in _PREFIXES:
        if prefix in long_words and _may_start_a_token(prefix, long_words):
            text = re.sub(f"(?a){_TOKEN_START}{re.escape(prefix)}{rest}", MARK, text)
    for hint, pattern in _INFIXED:
        if hint in long_words and re.search(r"(?a)[\w~-]{27}", long_words):
            text = re.sub(f"(?a){pattern}", MARK, text)
    return text


def _may_start_a_token(prefix: str, words: str) -> bool:
    """Spares compiling a pattern for each `test_` and `secret_` of ordinary code."""
    if prefix not in ("test_", "live_", "secret_", "re_", "sk_", "npm_"):
        return True
    for rest in words.split(prefix)[1:]:
        start = rest[:20].partition(" ")[0]
        if len(start) >= 10 and (start.isalnum() or not start.islower()):
            return True
    return False


def _without_password_options(text: str) -> str:
    for program, option in _PROGRAMS:
        if program in text and _has_option(text, option):
            pattern = rf"{program}[\w.-]{{0,20}}+ {_SAME_COMMAND}(?<=\s){option}{_ARGUMENT}"
            text = re.sub(pattern, _without_value, text)
    return text


def _has_option(text: str, option: str) -> bool:
    return not option[1].isalpha() or f" {option[:2]}" in text


def _without_value(match: re.Match[str]) -> str:
    text = match.string
    start, end = match.span("value")
    value = match["value"]
    if re.fullmatch(_NOT_A_VALUE, value):
        return match[0]
    if text[start - 1] == " " and _is_prose(text, start, end):
        return match[0]
    return text[match.start() : start] + MARK + text[end : match.end()]


def _is_prose(text: str, start: int, end: int) -> bool:
    """Tells `a --password option` from `login --password hunter`, given where the word is."""
    word = text[start:end].rstrip(".,;:)")
    if not word.replace("-", "").replace("'", "").isalpha() or word.startswith(_QUOTES):
        return False
    if not (word.islower() or word.isupper() or word.istitle()):
        return False
    before = text[max(start - 60, 0) : start].rpartition("\n")[2].split()[-3:]
    after = text[end : end + 60].partition("\n")[0].split()[:2]
    return not set(_PROSE_WORDS.split()).isdisjoint([*before, word.lower(), *after])


def _without_cookies(header: re.Match[str]) -> str:
    def hide(value: re.Match[str]) -> str:
        return MARK if _looks_generated(value[0]) else value[0]

    return re.sub(_COOKIE, hide, header[0])


def _without_assignments(text: str) -> str:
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
    is_sure = _is_sure_name(name, words, sign, value)
    if not (is_sure or _is_likely_name(name, words)) or re.fullmatch(_NOT_A_VALUE, value):
        return None
    if is_only_next:
        is_secret = _follows_its_name(text, name, start, end, is_sure=is_sure)
    elif not is_sure or (sign.strip("\"' ") == "," and not name.isupper()):
        is_secret = _looks_generated(value)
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
        is_field = name == "pass" and (sign == ":" or value.startswith(_QUOTES))
        return sign == "=" or name.startswith("-") or is_field
    if words == "pwd":
        return sign == "=" and not (name == "PWD" and value.startswith(("/", "~")))
    return bool(re.search(_SURE_NAME, words))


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
        return not takes_none and not _is_prose(text, start, end)
    if name.upper() == "PASSWORD" and value.startswith("'"):
        statement = text[max(start - 200, 0) : start].upper()
        if " USER " in statement or " ROLE " in statement or name.isupper():
            return True
    return (is_sure or name.startswith("-") or "_" in name) and _looks_generated(value)


def _is_literal(name: str, sign: str, value: str, after: str) -> bool:
    """Tells `password: hunter2` from `password: reset it` and `token = fetch()`."""
    unescaped = value.lstrip("\\")
    if not unescaped or unescaped.startswith(_QUOTES) or sign.endswith(">"):
        return True
    if sign == "=" and name.isupper():
        return True
    if _is_code(name, sign, value):
        return False
    is_word = value.rstrip(".,;:)").replace("-", "").isalpha()
    if sign == "=" or not is_word or _looks_generated(value):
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
    return bool(re.fullmatch(_CALL, value)) and not _looks_generated(value.partition("(")[0])


def _looks_generated(value: str) -> bool:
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
