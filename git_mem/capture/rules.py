"""The rules that a user asks to have kept, as deliberate memories. Pure."""

import re
from collections.abc import Sequence

from git_mem.capture import statements, titles
from git_mem.capture.events import TurnWork
from git_mem.english import cues, prose, vocabulary
from git_mem.model import RULE, Draft
from git_mem.store.validation import digest
from git_mem.text import one_line
from git_mem.turn import UNKNOWN, USER

_MOST_ASSENT_WORDS = 40
_MOST_CHARACTERS = 1000  # a longer paragraph was pasted, or is a plan
_LEAST_FOR_A_MIDDLE = 3  # paragraphs
_ONLY_A_HEADING = rf"\W*(?:follow )?(?:these|the following) {cues.ANNOUNCING}\W*"
_QUOTATION = r"`[^`]*`|\"[^\"]*\"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|(?<!\w)['‘][^'’\n]*['’](?!\w)"


def stated_in(work: TurnWork) -> list[Draft]:
    """They are the user's prompt, which is never synced, and so they are local."""
    found = []
    for paragraph in _paragraphs(work):
        title = _rule_in(paragraph)
        if title:
            key = "rule:" + digest(" ".join(prose.words(paragraph)))
            rule = Draft(
                title=title, type="decision", kind=RULE, narrative=paragraph, key=key, local=True
            )
            found.append(rule)
    return found


def withdrawn_in(work: TurnWork) -> str | None:
    """What the user calls a rule that they take back for good, which is empty for "that rule".

    Only a prompt's first sentence counts. Later, the same words may be denied, listed or reported.
    """
    opening = next(iter(_paragraphs(work)), "")
    sentence = re.split(r"(?<=[.!])\s", opening)[0]
    match = re.fullmatch(cues.WITHDRAWING, sentence, re.IGNORECASE)
    if not (match and work.prompt.lstrip().startswith(sentence)):
        return None
    if re.search(cues.ONLY_ONCE, opening, re.IGNORECASE):
        return None
    return match["name"] + (match["topic"] or "").removeprefix(" that says")


def are_all_of(work: TurnWork, stated: Sequence[Draft]) -> bool:
    """Whether the turn holds nothing but these rules, and the agent's assent."""
    is_assent = not work.steps and len(prose.words(work.closing)) < _MOST_ASSENT_WORDS
    told = " ".join(rule.narrative for rule in stated)
    return bool(stated) and is_assent and prose.words(told) == prose.words(" ".join(work.given))


def _paragraphs(work: TurnWork) -> list[str]:
    """Those that are the user's beyond doubt, since a rule is told at every later start."""
    found = []
    for message in work.messages:
        for part in message.parts:
            if part.speaker == UNKNOWN:
                break  # what seems to be a remark after it may be its last paragraph
            if part.speaker == USER:
                found += _surely_typed(part.text)
    return [paragraph for paragraph in found if len(paragraph) <= _MOST_CHARACTERS]


def _surely_typed(said: str) -> list[str]:
    """A text that was pasted with no sign of it lies in the middle of a prompt."""
    # A line that ends in a colon goes on in the next paragraph.
    paragraphs = [each.strip() for each in re.split(r"(?<![:：\n])\n\s*\n", said)]
    first = paragraphs[0]
    if len(paragraphs) < _LEAST_FOR_A_MIDDLE or titles.is_an_order(first) or _rule_in(first):
        return paragraphs
    middle = [each for each in paragraphs[1:-1] if re.match(cues.CONTINUING, each, re.IGNORECASE)]
    return [first, *middle, paragraphs[-1]]


def _rule_in(paragraph: str) -> str:
    sentences = [sentence.text for sentence in prose.sentences(paragraph)]
    # A quotation may hold several sentences.
    unquoted = re.sub(_QUOTATION, lambda found: re.sub(r"[.!?\n。]", " ", found[0]), paragraph)
    quoted = one_line(" ".join(re.findall(_QUOTATION, paragraph))).replace("’", "'")
    if not any(_without_marker(each.text) is not None for each in prose.sentences(unquoted)):
        return ""
    for place, sentence in enumerate(sentences):
        rule = None if sentence in quoted else _without_marker(sentence)
        if rule is None:
            continue
        if re.fullmatch(_ONLY_A_HEADING, rule, re.IGNORECASE):
            rule = ""  # every list would have the same title
        if _stands_alone(rule):
            return _title(rule)
        # "Remember this." points at its neighbour.
        for text in (rule, *sentences[place + 1 : place + 2], *sentences[:place][-1:]):
            if len(prose.words(text)) > 1 and statements.subject_words(text):
                return _title(text)
    return ""


def _stands_alone(rule: str) -> bool:
    """As "run the tests before you commit" does, though it names nothing of the project."""
    words = set(prose.words(rule))
    return len(words - vocabulary.SMALL) > 1 and words.isdisjoint(vocabulary.POINTING_AWAY)


def _title(text: str) -> str:
    return statements.headline(statements.bare(one_line(text).strip(",:; ")))


def _without_marker(sentence: str) -> str | None:
    """None unless the sentence asks for something to be kept."""
    polite = re.sub(
        r"(?i)^(?:can|could|will) you (?=(?:please )?remember (?:to|that) )", "", sentence
    )
    if polite == sentence and sentence.endswith(("?", "？")):
        return None
    sentence = polite.rstrip("?")
    opening = re.match(cues.REMEMBER, sentence, re.IGNORECASE)
    rest = sentence[opening.end() :] if opening else sentence
    unquoted = re.sub(_QUOTATION, "", rest)
    marker = re.search(cues.HENCEFORTH, unquoted, re.IGNORECASE)
    if marker:
        clause = re.split(r"[,;] (?:so|and|but) ", unquoted[: marker.start()])[-1]
        if not opening and re.search(cues.REPORTING, clause, re.IGNORECASE):
            return None  # it tells what someone else wants
        if not opening and marker[0].split()[0].istitle() and _is_a_label(clause):
            return None  # another text begins there, with its own capital
        return re.sub(cues.HENCEFORTH, "", rest, flags=re.IGNORECASE)
    return rest if opening else None


def _is_a_label(lead: str) -> bool:
    """As `Bob:` and `(automated)` are. `Important:` announces more of the speaker's own words."""
    name = lead.rstrip().rstrip(":)]}>»")
    is_own = re.search(rf"(?:{cues.ANNOUNCING})$", name, re.IGNORECASE)
    is_chatter = set(prose.words(name)) <= vocabulary.SMALL | vocabulary.GO_AHEAD
    return name != lead.rstrip() and not (is_own or is_chatter or len(name) < 3)
