"""The sentences in which someone tells of a choice, or of a way that was not taken. Pure."""

import re
from collections.abc import Iterator

from git_mem.english import prose

_WHO = r"\b(?:i|we)(?:'ve| have|'d| had)? (?:also |first |initially )?"
_CHOSEN = (
    rf"(?i)(?:^|{_WHO})(?:decided|chose|settled on|opted|went with)\b"
    r"|\b(?:deliberate(?:ly)?|intentional(?:ly)?|on purpose)\b"
    r"|\b(?:rather than|instead of)\b.*(?:\b(?:because|since|so that|which would)\b|, so\b)"
)
# "Rejected" and "tried" alone are as often what a server or a retry loop did.
_REJECTED = (
    rf"(?i)(?:^|{_WHO})(?:considered|ruled out|(?:decided|opted) (?:against|not to))\b"
    rf"|(?:^|{_WHO})tried\b(?! to\b).*\bbut\b|{_WHO}rejected\b|^rejected(?: alternatives?)?:"
    r"|\b(?:was|were) (?:also )?(?:considered|tried) (?:first|and|but)\b|\b(?:was|were) ruled out\b"
    r"|^(?:an|the|one|another) (?:\w+ )?alternative\b.*\b(?:but|would)\b"
)
_NOT_SETTLED = r"(?i)^(?:if|whether|unless|should)\b|\?$|:$"
_REFERS_BACK = r"(?i)(?:this|that|these|those|it|they|both)\b"
_LEAST_WORDS = 5


def tells_of_a_rejection(sentence: str) -> bool:
    return bool(re.search(_REJECTED, sentence))


def of(text: str) -> Iterator[str]:
    """Each such sentence, after the one before if it leans on that."""
    unwrapped = re.sub(r"(?<=\S)\n *(?![-*•#|]|\d+[.)] |\s)", " ", prose.without_code(text))
    for row in unwrapped.split("\n"):
        before = ""
        for sentence in prose.sentences(row):
            said = sentence.text
            is_a_choice = re.search(_CHOSEN, said) or tells_of_a_rejection(said)
            is_whole = len(prose.words(said)) >= _LEAST_WORDS and not sentence.is_heading
            if is_a_choice and is_whole and not re.search(_NOT_SETTLED, said):
                if not re.match(_REFERS_BACK, said):
                    yield said
                elif before:
                    yield f"{before} {said}"
            before = said
