"""What a sentence claims, in a form in which two wordings of one claim are equal. Pure."""

import re

from git_mem.english import prose
from git_mem.english.vocabulary import DENYING, NEEDLESS, stem

NOT = "not"
USE = "use"
# `prose.words` would drop these, and make one claim of `x < 3` and `x > 3`, or of C and C++.
_SIGNS = r"([<>=+#%]+|(?<![\w-])--?(?=\w))"
_SAME = {"using": USE, "used": USE, "uses": USE, "prefer": USE}
_VARIABLE = {*_SAME, USE, "longer", *NEEDLESS, *DENYING}

Claim = tuple[str, ...]


def of(sentence: str) -> Claim:
    """The stems of its words, in order. Every way to deny it becomes NOT."""
    words: list[str] = []
    for place, part in enumerate(re.split(_SIGNS, sentence)):
        words += [part] if place % 2 else prose.words(part)
    claim = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "avoid" and not following.endswith("ing"):
            claim += [NOT, USE]
        elif word in DENYING:
            claim.append(NOT)
        elif word not in NEEDLESS and (word, claim[-1:]) != ("longer", [NOT]):
            claim.append(_SAME.get(word) or stem(word))
    return tuple(claim)


def plain_stems(sentence: str) -> list[str]:
    """Some that every wording of its claim has, found without the cost of compiling a pattern."""
    words = [word.strip(".,:;!?") for word in sentence.lower().split()]
    plain = [word for word in words if word.isascii() and word.isalpha()]
    return [stem(word) for word in plain if word not in _VARIABLE]
