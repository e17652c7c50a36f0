"""What a line or a paragraph looks like: a program's output, a document, or something typed."""

import re

from git_mem.english import cues

# A shell's prompt, the margin of a box, a test or a logger, a compiler's location, or a traceback.
_OUTPUT = (
    r"(?:[❯$➜⎿⏺\u2500-\u25ff]+ |=== [A-Z]+ |--- (?:FAIL|PASS)|\[[\w:. -]{2,}\] "
    r"|(?:error|fatal|panic|remote): |\w+=\S+ \w+=\S+ \w+=|[\w.-]+@[\w.-]+[: ]\S* ?[$%#] "
    r"|(?:FAIL(?:ED)?|ERROR|WARN(?:ING)?|INFO)\b|\S+\.\w+:\d+:|\w*(?:Error|Exception): |Traceback "
    r"|at \S+ \(|\d{4}-\d\d-\d\d[T ]\d\d:|diff --git |@@ |commit [0-9a-f]{40})|.* \\$"
)
# A heading, a rule or a banner; a sender's label; a header's field; a line of a chat; a reviewer's
# grade; or the mark of a cut, in which anything may have begun.
_DOCUMENT = (
    r"(?:#{1,6} |[-=*_~<]{3,}(?:\s|$|[A-Z])|\[(?!Pasted )[^\]\n]+\]:?$|BEGIN\b|\|.*\|$"
    r"|<[\w:-]+ [^<>]*=[^<>]*/>$|[⟦【〔《⟪][^\n]*[⟧】〕》⟫]:?$"
    r"|(?:SYSTEM|(?i:assistant|bot)): |(?i:automat(?:ed|ic) (?:message|notification|reminder)) from"
    r"|(?:From|Subject|Title|Author|Sender|Reporter|Fwd?|Re): |\w+:\t|@[\w-]+(?: \([^)]*\))?: "
    r"|(?:[\w.-]+ ){0,2} ?\[?\d\d?:\d\d(?: ?[AP]M)?\]?(?:$| [\w.-]+: )"
    r"|\W{0,4}(?:\d+\. )?\W{0,4}(?:High|Medium|Low|Critical|P[0-3])(?:[:)\]]| Severity)|\d+\. \*\*)"
)
# Whatever a wrapper calls itself, it opens with signs that begin no sentence, or with a constant.
_FRAME = r"([%+@$:;&|^#=<>{(\[\\])\1|/\*|\{%|\\begin\b|[A-Z]+(?:_[A-Z]+)+:?$"
_MOST_IN_A_FRAME = 6  # words and signs
_READING = r"[\w ]{1,30}: +\d"
_ITEM = r"\s*(?:[-*•+]|\d+[.)]) "
_WORD = r"[(\"'“]?[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'”]?[.,;:!?]*"
_LEAST_SHARE_OF_WORDS = 0.6
_SURE_SHARE_OF_WORDS = 0.75
_MOST_TYPED = 1500  # characters, without a line break
_LEAST_WRAPPED = 70


def is_output(line: str) -> bool:
    return bool(re.match(_OUTPUT, line.strip()))


def is_listed(line: str) -> bool:
    return bool(re.match(_ITEM, line))


def is_prose(paragraph: str) -> bool:
    """Whether it is mostly words. A script that has no spaces is taken to be."""
    lines = paragraph.strip("\n").split("\n")
    if any(is_output(line) or line.startswith(("  ", "\t")) for line in lines):
        return False
    return _is_mostly_words(paragraph)


def is_a_listing(paragraph: str) -> bool:
    """Whether it is lines of code or of figures, such as any program might print."""
    lines = paragraph.strip().split("\n")
    if len(lines) < 2 or any(map(is_listed, lines)):
        return False
    if all(re.match(_READING, line) for line in lines):
        return True
    if any(map(is_output, lines)):  # then it takes more to show that the first line was typed
        return "://" in lines[0] or not _is_mostly_words(lines[0], _SURE_SHARE_OF_WORDS)
    return not (_is_mostly_words(lines[0]) or _is_mostly_words(paragraph))


def begins_a_document(line: str, following: str) -> bool:
    """`following` is the next line."""
    if re.match(_DOCUMENT, line.strip()) or re.match(cues.GREETING, line, re.IGNORECASE):
        return True
    if following.strip() and len(line.split()) <= _MOST_IN_A_FRAME and re.match(_FRAME, line):
        return True
    # A terminal has broken the line and indented the rest, so it was copied from there.
    is_wrapped = len(line) > _LEAST_WRAPPED and re.match(r" {2,}[^\W\d]", following)
    return len(line) > _MOST_TYPED or bool(is_wrapped and not line.rstrip().endswith((":", "{")))


def _is_mostly_words(text: str, share: float = _LEAST_SHARE_OF_WORDS) -> bool:
    tokens = re.sub(r"`[^`\n]*`|https?://\S+", "it", text).split()
    tokens = [token for token in tokens if len(token) > 1]
    words = [
        token for token in tokens if re.fullmatch(_WORD, token) or _is_in_another_script(token)
    ]
    return len(words) >= share * len(tokens)


def _is_in_another_script(token: str) -> bool:
    return any(letter.isalpha() and not letter.isascii() for letter in token)
