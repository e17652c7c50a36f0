"""Finding passwords that a text states, however plain they look. Pure.

A sentence, a pair or a table has a place where a password would stand. Whatever stands there is
taken for one unless it is known to be talk of passwords, so an unknown word is held back.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from git_mem.redact import MARK
from git_mem.redact.spelling import odd_pairs
from git_mem.redact.values import NOT_A_VALUE

_PASSWORD = r"""
    (?: (?: (?<![^\W_]) | (?-i:(?<=[a-z])(?=P)) )
        (?: pass[ -]?(?:word|phrase|code)s? | passw(?:d|ort) | pw | (?-i:[Pp]wd) | kennwort
          | wachtwoord | mot[ ]de[ ]passe | contraseña | senha | hasło | lösenord | пароль )
        (?![\w-]|\.\w)
      | 密码 | 密碼 | パスワード | 비밀번호 )"""
# These mean so many other things that a plain word after one says nothing.
_SECRET = r"""
    (?<![^\W_]) (?: creds | credentials? | secret | (?-i:[Pp]ass|(?<=_)PASS) | login | logon
                  | (?:api|access|auth|licen[cs]e|encryption|master|secret|signing|wi-?fi)
                    [ _-]?(?:key|token) ) (?![\w-]|\.\w)"""
_PIN = r"\b(?: (?-i:PIN) | (?:door|access|unlock|recovery)[ ]code )\b"
# Beside a user's name, "pass" is no verb and no test's result.
_SHORTENED = re.compile(r"(?i)(\b(?:user(?:name)?|login)\b[^\n]{0,60}?\b)pass(?=: | +\|| \S*\d)")
_NOUN = re.compile(rf"(?ix) (?P<password>{_PASSWORD}) | (?P<pin>{_PIN}) | {_SECRET}")
_SIGN_IN = r"\b(?:(?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in|on|into)|authenticate|unlock)\b(?!\.\w)"
# Every rule needs one of these. Most texts have none, and the patterns are slow to find that out.
_CUE = re.compile(
    rf"""(?x) pass(?:w|phrase|code|(?![a-z])) | pw | kennwort | wachtwoord | de[ ]passe | senha
    | contraseña | hasło | lösenord | пароль | 密码 | 密碼 | パスワード | 비밀번호
    | cred | secret | pin(?![a-z]) | door[ ]c | recovery[ ]c
    | (?:api|auth|licen[cs]e|encryption|master|signing|wi-?fi)[ _-]?[kt] | access[ _-]?[ktc]
    | log(?:s|g?ed|g?ing)?[ -]?[io]n | sign(?:s|g?ed|g?ing)?[ -]?[io]n
    | authenticate | unlock | account | user | (?:admin|root)[ ]?/ | @ | {re.escape(MARK)}"""
)

_IN_SENTENCE = r"(?:[^\n.;!?|]|[.!?](?=\S))"
_ASIDE = r"[*_`\"']{0,3} (?:[ ]?\([^()\n]{1,60}\))?"
# "for the staging database", "we use there"
_WHOSE = rf"""(?: ,?[ ] (?: for | of | on | in | at | to | we | i | you | that | which | used | here
    | there | has | had | have | will | should | must | got | für | pour | de | del | para | do | от
    | для ) \b {_IN_SENTENCE}{{0,80}}? )??"""
_IS = r"""(?: [ ] (?: is | are | was | were | be | remains | stays | becomes | became | reads
                    | equals | ist | lautet | est | es | é | è | är ) \b :?
            | ['\u2019]s\b | [ ]?(?:[:\uff1a?=→—是为は는]|[-=]>) | [ ][-\u2013](?=[ ]) )"""
_CHANGE = r"(?:(?:re)?set|chang|rotat|updat|switch|default|hard-?cod|initiali[sz]|seed)"
_LINK = re.compile(rf"(?ix) {_ASIDE} {_WHOSE} {_IS}")
_NEW_VALUE = re.compile(rf"(?ix) {_IN_SENTENCE}{{0,80}}? [ ](?:to|as)\b :?")
# Code that hands a variable on.
_PASSED_ON = re.compile(r"(?im)\W?[:=] *&?(?:pass|pw|tok)[a-z]*[,;})]| :?= (?:pass|pw|tok)[a-z]*$")
_HEDGES = re.compile(
    r"(?ix) (?: [\s*>]++ | ```\w*\n | (?: now | still | just | simply | always | currently"
    r" | literally | actually | also | the[ ](?:word|string|phrase) ) :? (?=\s) )*+"
)
_WORD = re.compile(
    r"""`[^`\n]{1,100}`|"[^"\n]{1,100}"|'[^'\n]{1,100}'|[“«][^”»\n]{1,100}[”»]|\S+"""
)
_QUOTES = "`\"'“”«»"
_ENDINGS = ".,;:)}。\uff0c"

_GIVES = re.compile(r"(?i)(?:\b(?:with|using|uses?|and|enter|type|try)|[,(]| /) ?(?:the )?$")
_OWNER = re.compile(r"(?i)\b(?:admin|root|db|database|wi-?fi|staging|prod|production|demo|vpn) $")
_SENTENCE_END = re.compile(r"(?<=[.;!?])\s|\n")
# The last word of a sentence, after a verb that hands it over; or a word between two commas.
_HANDED_OVER = re.compile(r"(?i)\b(?:is|be|being|it.s|enter|type|use|try) (?=\S+$)|^, (?=\S+,)")
_LISTED = re.compile(r"\s*[-*] (?:[^\n:]{1,40}: |(?=\S+$))")
_ONLY_NAMES = re.compile(r"(?i)(?:user|name|login|e-?mail)s?,? (?:and |/ )?(?:the )?$")
_AFTER_ITS_VALUE = re.compile(
    rf"""(?ix) (?<!\S) (?P<value> `[^`\n]{{1,100}}` | "[^"\n]{{1,100}}" | \S{{3,100}}+ ) [ ]
    (?:is|was|as|for|at) [ ] (?:(?:now|still)[ ])? (?:the|our|my|your|its|their)
    [ ] (?:[\w'-]{{1,30}}[ ]){{0,3}} {_PASSWORD} (?:[ ]prompt)? (?P<rest>[ ]\w+)?"""
)
_ADDRESS = r"(?<![\w.+-])[\w.+-]{1,64}+@(?:(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,20}|localhost)"
_PAIRED = r"""[`"'*]{0,2} (?: [ ]?/[ ]? | :(?=\S) ) (?P<value>[^\s/]{3,100}+)(?!/)"""
_ADDRESS_PAIR = re.compile(rf"(?x) (?P<name>{_ADDRESS}|{re.escape(MARK)}) {_PAIRED}")
_BESIDE_AN_ADDRESS = re.compile(rf"{_ADDRESS}`?(?:,| [|—\u2013-]| with| and)? ")
_NAME_PAIR = re.compile(rf"""(?x) (?<![^\s`"'(*]) (?P<name>[^\W\d][\w-]{{1,40}}+) {_PAIRED}""")
_ACCOUNTS = ("admin", "administrator", "root", "guest", "postgres", "sa", "demo")
_ACCOUNT_PAIR = re.compile(rf"""(?ix) (?<![^\s`"'(*]) (?:admin|root) (?!:) {_PAIRED}""")
_SIGNING_IN = re.compile(
    rf"(?ix) {_SIGN_IN} | {_PASSWORD} | {_SECRET} | \b(?:account|user)(?![\w-])"
)
_SIGNS_IN_WITH = re.compile(
    rf"""(?ix) {_SIGN_IN} (?P<who>{_IN_SENTENCE}{{0,80}}?) [ ](?:with|using)[ ]
    (?P<name>\S{{1,100}}[ ]and[ ])?"""
)

_CELL_BORDER = re.compile(r"[|│\t]")
_HTML_CELL = re.compile(r"(?:</?t[rdh]>)++")
_RULE = re.compile(r"[\s|:+=\u2500-\u257f-]*")
_MOST_LABEL = 40  # characters
_SHORTEST = 3
_JUMBLE_LENGTHS = range(10, 25)  # a longer one is as likely a regular expression
_JUMBLED_SHARE = 0.7

# Words that join or end a phrase, and so are no part of a password.
_GRAMMAR = """
    a an the this that these those it its itself they them their there here he she his her we our
    you your i my me us one ones each every any all some no none not never nothing something
    anything both either neither other another same such what whatever which who whose when whenever
    where why how and or but nor so if unless until because since while though although then than as
    also only too very more less most much many at by for from in into of off on onto out over per
    to up down via with within without about above below after before behind between during inside
    outside through under like using is are was were be been being has have had do does did can
    cannot could may might must shall should will would isn't aren't wasn't doesn't don't can't
    won't no-op again already always now still just yet often sometimes once twice first last next
    instead even rather quite longer ever otherwise anyway today yes see use ask e.g i.e etc n/a tbd
    todo der die das ein eine nicht im le la les un une pas dans el los en não не
"""
# What is said of a password, and what is named after one.
_TALK = """
    correct incorrect wrong right valid invalid empty blank absent present missing optional
    mandatory necessary unnecessary available unavailable weak strong short long shorter simple
    complex random unique new old stale current different identical equal safe unsafe secure
    insecure sensitive insensitive case-sensitive case-insensitive private public visible plain
    plaintext plain-text clear cleartext text fine ok okay good bad enough unknown known set unset
    reset sent kept read written shown hidden given taken chosen lost gone forgotten found left held
    made built put cut got seen done thrown broken overwritten overridden part due able temporary
    default zero resets change changes field fields input box form page screen dialog prompt prompts
    hash hashes hashing manager managers policy rules strength length check checks validation
    verification auth authentication login protection recovery rotation expiry storage store file
    files flow support handling option options flag argument parameter parameters variable value
    values string strings name names user username users email address header callback buffer
    encoding data entry confirmation mismatch error errors failure test tests type number works
    fails matches expires contains needs requires comes goes lives null nil undefined true false
    bcrypt argon2 argon2id scrypt pbkdf2 md5 sha1 sha256 sha512 base64 utf8 utf-8 oauth oauth2 2fa
    mfa sso ssh tls ntlm 1password keychain vault token tokens key keys
"""
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
_TALK_WORDS = frozenset(_TALK.split())
_CODE = re.compile(
    r"""(?x) [-+=<{\[(] .* | .* (?: \w[(\[<] | :// | \w= | ": | \\[nt] ) .*
    | [~.]{0,2}/.* | .*/.*[./].* | .*/
    | [A-Z]+(?:_[A-Z\d]+)+ | [&*]?[A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]+)+ | \w+\.env\..*
    | [A-Z]+-\d{1,3} | .*:\d+:.*
    | .*\.[a-z]{1,4}(?::[\d:-]+)? | [v\#]?\d+(?:[.:-]\d+)+\w? | \#\d+ | \d{1,3}\W?(?:-?[a-z]+)?
    | (?i: (?:cve|rfc|sha|aes|utf|iso|pkcs)[-\#]?\d.* )
    | (?![A-Z]?[a-z]+(?<!s)$)
      (?i: [a-z_]*(?:[a-z_](?:password|token|secret)|(?:password|token|secret)[a-z_])[a-z_]* )"""
)
# As password rules demand, and so with symbols that would otherwise make it code.
_OF_EVERY_CLASS = re.compile(r"(?=\S*[a-z])(?=\S*[A-Z])(?=\S*[\d!@#%^?])\S{8,}$")
_HOLDS_A_SECRET = re.compile(
    r"(?i)pass|pw|secret|token|cred|key|env|auth"
    r"|^(?:self|this|args|request|config|cfg|process|string|optional)\."
)
# Web3Auth, phase-12-login
_NUMBERED_NAME = re.compile(r"[A-Z][a-z]+\d\d?[A-Z][a-z]+|[a-z]+(?:-(?:[a-z]+|\d\d?)){2,}")


def stated(text: str) -> list[str]:
    """What `text` seems to give as a password."""
    if not _CUE.search(text.casefold()):
        return []
    text = _SHORTENED.sub(r"\1password", text)
    found = [*_after_its_name(text), *_before_its_name(text), *_in_pairs(text), *_in_tables(text)]
    return [value for value in found if value]


def _after_its_name(text: str) -> Iterator[str]:
    for noun in _NOUN.finditer(text):
        before = text[max(noun.start() - 60, 0) : noun.start()].rpartition("\n")[2]
        after = text[noun.end() : noun.end() + 300]
        if _PASSED_ON.match(after):
            continue
        link = _LINK.match(after)
        if link:
            yield _value_for(noun, after[link.end() :])
            if noun["password"] and link[0][-1].isalpha():
                yield _dotted_value(after[link.end() :])
        change = _NEW_VALUE.match(after)
        clause = re.split(r"[,.;] ", before)[-1]
        if change and re.search(rf"(?i)\b{_CHANGE}", clause + change[0]):
            yield _value_for(noun, after[change.end() :])
        line, _, below = after.partition("\n")
        if not line.strip("*_: "):  # a heading
            yield _value_for(noun, f"\n{below}")
            yield from (_value_for(noun, item) for item in _list_items(below))
        elif noun["pin"]:
            yield _value_for(noun, line)
        elif noun["password"]:
            yield from _unlinked(before, line)


def _list_items(text: str) -> Iterator[str]:
    """What each gives, as in "- staging: sunshine"."""
    for line in text.strip().split("\n"):
        item = _LISTED.match(line)
        if not item:
            return
        yield line[item.end() :]


def _unlinked(before: str, line: str) -> Iterator[str]:
    """What else in a sentence about a password could be it, however the sentence is built."""
    rest = _SENTENCE_END.split(line)[0]
    words = _WORD.findall(rest)
    for word in [*_SENTENCE_END.split(before)[-1].split()[-6:], *words[:10]]:
        if _is_odd(word) and not re.fullmatch(r"[0-9a-f]{7,}|\d+", _bare(word)):
            yield _bare(word)
    is_in_a_list = _ONLY_NAMES.search(before) or before.endswith((", ", "("))
    for verb in _HANDED_OVER.finditer(rest):
        if verb.start() or not is_in_a_list:
            yield _value(rest[verb.end() :])
    if not (line.startswith(" ") and len(_phrase(words)) == 1):
        return
    is_given = _GIVES.search(before) and not _ONLY_NAMES.search(before)
    if is_given or words[0][0] in _QUOTES or (len(words) == 1 and _OWNER.search(before)):
        yield _value(line)


def _before_its_name(text: str) -> Iterator[str]:
    for match in _AFTER_ITS_VALUE.finditer(text):
        word = match["value"]
        if match["rest"] and match["rest"].strip().lower() not in _GRAMMAR_WORDS:
            continue  # "the password field"
        before = text[max(match.start() - 10, 0) : match.start()]
        opens = re.search(
            r"(?i)(?:^|[\n.:;,-]|\b(?:use|using|with|enter|type|try|set|and)) ?$", before
        )
        if opens or _is_odd(word):
            yield _value(word)


def _in_pairs(text: str) -> Iterator[str]:
    """For "admin@example.com / sunshine", also where the redactor has hidden the address."""
    if "@" in text or MARK in text:
        for pair in _ADDRESS_PAIR.finditer(text):
            # Without spaces it may be a host and a path, as for scp.
            judge = _value if " " in pair[0] else _odd_value
            if not re.search(_ADDRESS, pair["value"]):
                yield judge(pair["value"])
        for address in _BESIDE_AN_ADDRESS.finditer(text):
            yield _odd_value(text[address.end() : address.end() + 100])
    for cue in _SIGNING_IN.finditer(text):
        line = text[cue.end() : cue.end() + 120].partition("\n")[0]
        for pair in _NAME_PAIR.finditer(line):
            is_account = pair["name"].lower() in _ACCOUNTS
            is_announced = " / " in pair[0] and re.search(r"(?::|\bare) \W?$", line[: pair.start()])
            yield _value(pair["value"]) if is_account or is_announced else _odd_value(pair["value"])
    yield from (_odd_value(pair["value"]) for pair in _ACCOUNT_PAIR.finditer(text))
    for match in _SIGNS_IN_WITH.finditer(text):
        rest = text[match.end() : match.end() + 100]
        account = (match["name"] or "").partition(" ")[0].strip(_QUOTES)
        if " as " in match["who"] or "@" in account or account in _ACCOUNTS:
            yield _value(rest)
        else:
            yield _odd_value(rest)


def _in_tables(text: str) -> Iterator[str]:
    for header, *rows in _tables(text):
        for place, noun in enumerate(map(_label, header)):
            if noun:
                yield from (_value_for(noun, row[place]) for row in rows if place < len(row))
        for row in (header, *rows):
            # Further along a header, what follows a label is the name of the next column.
            for place, noun in enumerate(map(_label, row[:1] if row is header else row)):
                if noun:
                    yield from (_value_for(noun, cell) for cell in row[place + 1 :])


def _tables(text: str) -> list[list[list[str]]]:
    """The cells of each. One that is not ruled has a header, and rows of the same length."""
    tables: list[list[list[str]]] = []
    width = 0
    for line in _HTML_CELL.sub("|", text.replace("</tr><tr>", "\n")).split("\n"):
        if line.strip() and _RULE.fullmatch(line):
            continue
        cells = _cells(line)
        is_ruled = "|" in line or "│" in line
        if len(cells) > 1 and width and (is_ruled or len(cells) == width):
            tables[-1].append(cells)
        elif len(cells) > 1 and (is_ruled or all(map(_is_heading, cells))):
            tables.append([cells])
            width = len(cells)
        else:
            width = 0
    return tables


def _cells(line: str) -> list[str]:
    """Those of a row that is ruled, or is laid out with tabs, commas or spaces."""
    line = line.strip()
    if _CELL_BORDER.search(line):
        return [cell.strip() for cell in _CELL_BORDER.split(line.strip("|│"))]
    return re.split(r" {2,}|[,;](?! )", line)


def _is_heading(cell: str) -> bool:
    return len(cell) <= _MOST_LABEL and bool(re.fullmatch(r"[^\W\d][\w /'-]*", cell))


def _label(cell: str) -> re.Match[str] | None:
    """The noun, if the cell names a secret: "Admin password (prod)", but not "Password reset"."""
    name = re.sub(r"(?: \(| for | of ).*", "", cell).strip("*_`:\"' ")
    if not _is_heading(name):
        return None
    return next((noun for noun in _NOUN.finditer(name) if noun.end() == len(name)), None)


def _value_for(noun: re.Match[str], text: str) -> str:
    if noun["pin"]:
        digits = re.match(r"\W*(\d[\d -]{2,}\d)\b", _without_hedges(text))
        return digits[1] if digits else _odd_value(text)
    if noun["password"]:
        return _value(text)
    account = re.match(r"\W*(\S+?)`? (?:/|and) ", text)
    if account and account[1] in _ACCOUNTS:
        return _value(text[account.end() :])
    is_alone = noun[0] in ("secret", "Secret") and len(_opening_words(text)) == 1
    return _value(text) if is_alone else _odd_value(text)


def _value(text: str) -> str:
    """The password with which `text` begins. Empty if that is prose, code or a placeholder."""
    words = _opening_words(text)
    if not words:
        return ""
    first = _bare(words[0])
    if len(first) < _SHORTEST or re.fullmatch(NOT_A_VALUE, first):
        return ""
    if _is_code(first):
        return first if _OF_EVERY_CLASS.match(first) or _is_jumbled(first) else ""
    if words[0][0] in _QUOTES or _is_odd(first):
        return "" if first.lower() in _TALK_WORDS else first
    if re.fullmatch(r"(?i)[\w-]+(?:[^e]ed|[^aeiou]ly|[ai]ble)", first) and first.count("-") < 2:
        return ""  # "is hashed", "is usually"
    if first.endswith("ing") and len(words) > 1:
        return ""
    phrase = _phrase(words)
    is_talk = all(word.lower() in _TALK_WORDS or _is_code(word) for word in phrase)
    return "" if is_talk else " ".join(phrase)


def _dotted_value(text: str) -> str:
    """After a verb, "john.smith" is no attribute, unless it is named for what it would hold."""
    words = _opening_words(text)
    first = _bare(words[0]) if words else ""
    is_dotted = re.fullmatch(r"[A-Za-z]{2,}(?:\.[A-Za-z]{2,})+", first)
    return first if is_dotted and not _HOLDS_A_SECRET.search(first) else ""


def _odd_value(text: str) -> str:
    """Like `_value`, for a place where ordinary words are usual."""
    words = _opening_words(text)
    return _bare(words[0]) if words and _is_odd(words[0]) else ""


def _opening_words(text: str) -> list[str]:
    """Those of its first line. A value that is put on a later line has that line to itself."""
    rest = _without_hedges(text)
    words = _WORD.findall(rest.partition("\n")[0])
    is_below = "\n" in text[: len(text) - len(rest)]
    return [] if is_below and len(words) > 1 else words


def _without_hedges(text: str) -> str:
    hedges = _HEDGES.match(text)
    return text[hedges.end() :] if hedges else text


def _phrase(words: list[str]) -> list[str]:
    """The words up to the first that joins or ends a phrase."""
    phrase = []
    for word in takewhile(lambda word: _bare(word).lower() not in _GRAMMAR_WORDS, words):
        if word.startswith("(") or not any(map(str.isalnum, word)):
            break
        phrase.append(_bare(word))
        if word[-1] in _ENDINGS:
            break
    return phrase


def _is_odd(word: str) -> bool:
    """Whether it is no word and no code: letters with digits or symbols, or a chain of words."""
    bare = _bare(word)
    if len(bare) < 6 or " " in bare or bare.lower() in _TALK_WORDS or _is_code(bare):
        return False
    parts = bare.split("-")
    if len(parts) > 2 and all(part.isalpha() and len(part) > 3 for part in parts):
        return bare.islower() and _TALK_WORDS.isdisjoint(parts)  # as generators make them
    is_mixed = re.search(r"\d|\w[!@#$%^&*]+\w", bare) and re.search(r"[^\W\d_]{2}|\d{6}", bare)
    return bool(is_mixed) and not (
        _NUMBERED_NAME.fullmatch(bare) or re.fullmatch(NOT_A_VALUE, bare)
    )


def _is_jumbled(word: str) -> bool:
    """Code is made of words, whatever symbols stand between them."""
    if len(word) not in _JUMBLE_LENGTHS or _HOLDS_A_SECRET.search(word):
        return False
    return odd_pairs(word) >= _JUMBLED_SHARE * (len(word) - 1)


def _is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word[:200]))


def _bare(word: str) -> str:
    return word.rstrip(_ENDINGS + "*").lstrip("(*").strip(_QUOTES).rstrip(_ENDINGS)
