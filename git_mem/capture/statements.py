"""Finding the sentence of a message that can stand alone as a title. Pure.

Length, place, punctuation and shared words work in any language. The English words here only
trim a sentence, or tell against it.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from git_mem.english import prose
from git_mem.english.prose import Sentence
from git_mem.english.vocabulary import EMPTY, SMALL
from git_mem.frozen import Frozen

WIDTH = 100
# A statement that scores less is a title only for want of any other.
FAIR = 1.0

_MOST_SENTENCES = 40
_LEAST_WORDS = 3
DID = (
    r"(?i)(?:\w{2,}[^e\W]ed|built|made|wrote|rewrote|split|set|chose|took|put|kept|gave|ran|hid"
    r"|undid)\b"
)
_CHANGE = rf"(?i)^{DID[4:]}|\b(?:now|no longer)\b"
_LEAD_IN = (
    r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|yep|so|but|and|also|now|then|please|thanks|let'?s|just"
    r"|however|actually|honestly|basically|currently|right now|in short|overall|note that)"
    r"[,!:]? (?:[—–-] )?"
    r"|(?:no|next|great|perfect|done|right|sure|agreed|correct|exactly|instead)(?:[,!:]| [—–-]) "
    r"|(?:can|could|would|should) (?:you|we) |i(?:'d like| would like| want| need)(?: you)? to "
    r"|i (?:think|found|confirmed|noticed|see)(?: that)? (?=the |`)|(?:it )?turn(?:s|ed) out "
    r"(?:that )?|(?:that|this|which) (?:means|confirms) (?:that )?"
    r"|the (?:\w+ ){0,2}(?:issue|problem|cause|reason|point|catch|bug) (?:here )?(?:is|was) that "
    rf"|(?:i|we)(?:'ve| have)? (?:also |now |just |successfully )?(?={DID[4:]}))+"
)
_LABEL = r"^(?:[^\W\d]+[ ']?){1,3}(?: ?#?\d+)?(?::| [—–-]) +"
# A sentence is still true when it is cut short at one of these.
_CLAUSE_END = (
    r" [—–-] |[;:] |[，；：]|,? (?:so|because|since|instead of|rather than) |, (?:which|and|with"
    r"|including|then|plus|where|\w+ing) | (?:by \w+ing|via|using|covering|to (?:avoid|prevent"
    r"|ensure|match|keep|make)) "
)
# Cut here, what was done is told less exactly. Any other sentence might lose its condition.
_PHRASE_END = r",? (?:when|whenever|that|and|for|from|with|in|after|before|while|as) "
_NEXT_VERB = r" (?:and|while) (?:\w+ly )?\w+(?:s|ed|ing) "
_LEAST_CUT_WORDS = 7
_CONDITION = r"(?i)(?:if|when|once|since|because|while|although|unless|after|before|with|for)\b"
_TALK = (
    r"(?i)(?<![\w`./-])(?:i|you|we|my|your|yours|me|our|us)(?:'\w+)?(?![\w`/-]|\.\w)|[?？]|://"
    r"|^(?:yes|no|not|ok|sorry|hmm|ah|or|here|there|that|this|it|these|those|they|both|done|good"
    r"|great|perfect|excellent|agreed|exactly|absolutely|got it|let|why|how|what|where|which|does"
    r"|do|is|are|was|can|could|should|would|want|say|try|see|looking|based on|otherwise|either"
    r"|same|reply|looks like|because|potentially|probably|maybe"
    r"|neither|nothing|everything)\b(?![-.]\w)"
    r"|^[^\w`\"'.-]|\b(?:the following|as follows|summary of|below|above)\b"
)
_APOLOGY = (
    r"(?i)\b(?:sorry|apolog(?:y|ies|i[sz]e)|an oversight|good catch|fair point)\b"
    r"|^(?:oh|oops|wait,)(?![\w-])"
)
_RECEIPT = (
    r"(?i)^(?:commit(?:ted)?|pushed|rebased|amended|verified|verification|ran|tested)\b"
    r"|\b(?:tests?|checks?|suites?|lint|build|ci)\b[^.]{0,30}\b(?:pass(?:e[sd]|ing)?|green|clean)\b"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|\b(?:working )?tree is clean|\bup to date\b"
)
# Each pattern, and what it adds to a statement's score.
_SIGNS = (
    (r"(?i)\b(?:this|these|those|it|them|they|both|either|there|here|same)\b", -0.9),
    (r"(?i)\b(?:that|the (?:other|former|latter|rest))\b(?! `)", -0.5),
    (r"(?i)\b(?:would|could|might|may|will|probably|maybe|if)\b", -0.8),
    (r"(?i)\b(?:two|three|four|five|several|a few|a couple of) (?:\w+ )?\w+s$", -1.2),
    (r"(?i)^(?:use|run|check|keep|add|make|then|for|in|on|with|from|as|to|at)\b", -0.6),
    (r"(?i)\b(?:because|caused|only|never|cannot|does not|doesn't|must|instead of)\b", 0.4),
    (r"\w\.\w+`?:\d+|\blines? \d+", -0.8),
    (r"^[^ ]+(?: [^ ]+){0,2}(?::| [—–→-]) |→", -1.2),  # an entry in a list of files or terms
    (r"(?i)^(?:reviewed|researched|looked|checked|inspected|read|stopped|\w+ing)\b", -1.2),
    (
        r"(?i)\b(?:suggestion|recent|feedback|comments?|note|doc|plan|design|approach|changes?|fix)\b",
        -0.4,
    ),
)
_VERB = (
    r"(?i)\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|must|should|will|would|now"
    r"|\w+n't|\w{2,}ed)\b|\w[^s\W]s (?:the|a|an|to|on|in|from|with|only|all|no|its|`)"
)


class Statement(Frozen):
    text: str
    score: float


def best(
    message: str,
    *,
    about: str = "",
    changed: bool = False,
    taken: Collection[str] = (),
    left: Collection[str] = (),
) -> Statement | None:
    """`about` is what was asked, and `changed` says that the message reports on work.

    What it lists as `left` to do would read, by itself, as if it had been done.
    """
    counts = Counter(subject_words(message))
    asked = set(subject_words(about))
    found = []
    sentences = list(prose.sentences(message))[:_MOST_SENTENCES]
    place = 0
    for sentence in sentences:
        if sentence.is_listed and any(sentence.text in item for item in left):
            continue
        for text, loss in _forms(sentence.text):
            if stands_alone(text) and headline(text) not in taken:
                subjects = set(subject_words(text))
                score = _for_its_form(text, sentence, changed) - loss - min(place * 0.25, 2.0)
                score += min(len(subjects), 5) * 0.3 + min(len(subjects & asked), 3) * 0.3
                score += min(sum(counts[word] > 1 for word in subjects), 3) * 0.2
                found.append(Statement(headline(text), score))
        place += len(subject_words(sentence.text)) > 1  # an opening remark takes up none
    return max(found, key=lambda statement: statement.score, default=None)


def opening(message: str) -> str:
    """The first statement of a message that has one in its first sentences; else nothing."""
    for sentence in list(prose.sentences(message))[:2]:
        for text, _ in _forms(sentence.text):
            if stands_alone(text):
                return headline(text)
    return ""


def gist(message: str) -> str:
    """The best statement, or else the first sentence that has any subject."""
    statement = best(message)
    if statement:
        return statement.text
    for sentence in prose.sentences(message):
        if subject_words(sentence.text):
            return headline(bare(sentence.text))
    return ""


def beyond(title: str, message: str) -> list[str]:
    """The first run of sentences that tell of the work, less what `title` has said already."""
    found: list[str] = []
    for sentence in list(prose.sentences(message))[:_MOST_SENTENCES]:
        text = bare(sentence.text)
        is_aside = sentence.is_heading or text.endswith((":", "：", "?", "？"))
        if not is_aside and _repeats(title, text):
            if not found:
                found += _rest_after(title, text)
        elif not is_aside and _tells_something(text):
            found.append(sentence.text)
            if sentence.is_listed:  # the items of a list do not read on from one another
                break
        elif found:
            break
    return found


def _repeats(title: str, sentence: str) -> bool:
    return bool(title) and set(prose.words(title)) <= set(prose.words(sentence))


def _rest_after(title: str, sentence: str) -> list[str]:
    said = re.search(re.escape(title.removesuffix("…")), sentence, re.IGNORECASE)
    rest = sentence[said.end() :].lstrip(" ,;:—–") if said else ""
    return [f"…{rest}"] if _tells_something(rest) else []


def _tells_something(text: str) -> bool:
    if re.search(_TALK, text) or re.search(_RECEIPT, text):
        return False
    return len(prose.words(text)) >= _LEAST_WORDS and len(set(subject_words(text))) > 2


def stands_alone(text: str) -> bool:
    words = prose.words(text)
    if len(text) > WIDTH or len(words) < _LEAST_WORDS or words[-1] in SMALL:
        return False
    is_whole = all(text.count(mark) % 2 == 0 for mark in '`"') and not text.endswith((",", "…"))
    if not is_whole or text.count("(") != text.count(")") or "  " in text:
        return False
    outside_code = re.sub(r"`[^`]*`", "", text)
    if not prose.words(outside_code) or re.search(_TALK, text) or re.search(_RECEIPT, text):
        return False
    # "Fixed the zebra" names one thing, and so does "The fix is in review".
    least = 1 if re.match(DID, text) else 2
    return len(set(subject_words(text))) >= least


def is_talk(title: str) -> bool:
    """Whether it is a remark to the user, an apology or a scrap, and not a name for any work."""
    words = prose.words(title)
    is_a_scrap = len(words) < 2 or not subject_words(title) or title.endswith((",", "…"))
    outside_code = re.sub(r"`[^`]*`", "x", title.replace("’", "'"))
    return is_a_scrap or bool(re.search(_TALK, outside_code) or re.search(_APOLOGY, outside_code))


def subject_words(text: str) -> list[str]:
    return [word for word in prose.words(text) if word not in EMPTY and len(word) > 1]


def bare(sentence: str) -> str:
    """Without the courtesies and remarks that lead into it."""
    return re.sub(_LEAD_IN, "", sentence)


def headline(sentence: str) -> str:
    text = sentence.rstrip(".:。：! ")
    if len(text) > WIDTH:
        whole_words = text[:WIDTH].rpartition(" ")[0]
        text = (whole_words or text[: WIDTH - 1]).rstrip(",;:") + "…"
    first = text.partition(" ")[0]
    if first.isalpha() and first.islower():
        return text[0].upper() + text[1:]
    return text


def _forms(sentence: str) -> Iterator[tuple[str, float]]:
    """The sentence and the shorter ones within it, each with how much the shortening costs."""
    text = bare(sentence)
    label = re.match(_LABEL, text)
    if label and len(subject_words(label[0])) < 2 and not re.match(DID + " +the", text):
        text = bare(text[label.end() :])
    if text.endswith(("?", "？")):
        if text == sentence:
            return
        text = text[:-1]  # "Could you add a column?" is a request
    is_lead_in = text.endswith((":", "："))
    text = text.rstrip(".:。：! ")
    loss = 0.7 if is_lead_in else 0.0
    yield text, loss
    text = re.sub(r" \([^()]*\)", "", text)
    yield text, loss + 0.1
    yield from _clauses(text)
    if len(text) > WIDTH and not re.match(_CONDITION, text):
        yield from _openings(text)


def _clauses(text: str) -> Iterator[tuple[str, float]]:
    ends = list(re.finditer(_CLAUSE_END, text))
    for end in reversed(ends):
        start = text[: end.start()]
        if not re.match(_CONDITION, start) or ", " in start:
            yield start, 0.3
    for end in ends:
        if end[0].strip() in ("—", "–", ";", ":"):
            yield bare(text[end.end() :]), 0.6


def _openings(text: str) -> Iterator[tuple[str, float]]:
    pattern = _PHRASE_END if re.search(_CHANGE, text) else _NEXT_VERB
    for end in reversed(list(re.finditer(pattern, text))):
        start = text[: end.start()]
        if len(prose.words(start)) >= _LEAST_CUT_WORDS:
            yield start, 0.7


def _for_its_form(text: str, sentence: Sentence, changed: bool) -> float:
    score = 0.0
    for pattern, worth in _SIGNS:
        if re.search(pattern, text):
            score += worth
    tells_of_a_change = re.search(_CHANGE, text)
    if changed and tells_of_a_change:
        score += 1.2
    if sentence.is_listed or sentence.is_heading:
        score -= 0.6  # it tells of one part
    # Words such as "the" show that it is English, and so that a verb can be looked for.
    is_english = text.isascii() and not SMALL.isdisjoint(prose.words(text))
    if is_english and not (tells_of_a_change or re.search(_VERB, text)):
        score -= 0.6
    if sentence.is_listed and sentence.text[0].islower():
        score -= 1.0  # it goes on from the line that leads into the list
    if len(prose.words(text)) < 6 and not tells_of_a_change:
        score -= 0.7
    return score
