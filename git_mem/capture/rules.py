"""The rules that a user asks to have kept, as deliberate memories. Pure."""

import re
from collections.abc import Sequence

from git_mem.capture import statements
from git_mem.capture.events import TurnWork
from git_mem.english import prose
from git_mem.model import RULE, Draft
from git_mem.store.validation import digest
from git_mem.text import one_line

_MOST_ASSENT_WORDS = 40
_MOST_CHARACTERS = 1000  # a longer paragraph was pasted, or is a plan
# "Never" and "don't" are not here: two times in three they are about the task in hand.
_REMEMBER = (
    r"(?:(?:ok|okay|and|also|but|oh|so|please|pls|always|just|bitte)[,:]? )*"
    r"(?:i (?:want|need|would like) you to |i['’]d like you to |you (?:must|should) (?:always )?"
    r"|(?:one (?:more|last) thing|something) to )?"
    r"(?:remember(?! (?:me|when|how|what|why|where|if|whether)\b)(?: that| this| to)?"
    r"|(?:keep|bear) in mind(?: that|(?=:))|(?:don['’]t|do not|never) forget(?: that|(?=:))"
    r"|make a note(?: that|(?=:))|(?:note )?for (?:future reference|the future|next time)(?=[,:])"
    r"|merke? dir|retiens|souviens-toi|recuerda|lembre-se|ricorda|onthoud|zapamiętaj|запомни"
    r")(?:[,:.!]? |[.!]?$)(?:[—–-] )?|请?记住[，：,:]?"
)
_HENCEFORTH = (
    r"\b(?:from now on|from here on(?: out)?|henceforth|ab jetzt|ab sofort|von nun an|désormais"
    r"|dorénavant|à partir de maintenant|a partir de (?:ahora|agora)|de ahora en adelante"
    r"|d'ora in (?:poi|avanti)|voortaan|od teraz|отныне|впредь)\b[,:]?"
    r"|^(?:\w+,? )?(?:going forward|in (?:the )?future)\b,?(?! (?:we|i|it|this|there)\b)"
    r"|[,.]? (?:please )?remember (?:this|that)(?: for (?:the future|next time))?[.!]?$"
    r"|从现在(?:开始|起)，?|以后都|今後は、?|これからは、?|覚えておいて|앞으로는|기억해"
)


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


def are_all_of(work: TurnWork, stated: Sequence[Draft]) -> bool:
    """Whether the turn holds nothing but these rules, and the agent's assent."""
    is_assent = not work.steps and len(prose.words(work.closing)) < _MOST_ASSENT_WORDS
    told = " ".join(rule.narrative for rule in stated)
    return bool(stated) and is_assent and prose.words(told) == prose.words(" ".join(work.said))


def _paragraphs(work: TurnWork) -> list[str]:
    """What the user typed, as far as any output or document that they pasted."""
    found = []
    for said in work.said:
        own = re.split(r"(?m)^#+ ", prose.typed(said))[0]
        # A line that ends in a colon goes on in the next paragraph.
        for paragraph in re.split(r"(?<![:\n])\n\s*\n", own):
            if len(paragraph) <= _MOST_CHARACTERS and not paragraph.startswith(">"):
                found.append(paragraph.strip())
    return found


def _rule_in(paragraph: str) -> str:
    # Of a question and its answer, only the answer is the user's.
    own = re.sub(r"(?m)^.*[?？] → ", "", paragraph)
    sentences = [sentence.text for sentence in prose.sentences(own)]
    for place, sentence in enumerate(sentences):
        rule = _without_marker(sentence)
        if rule is None:
            continue
        # "Remember this." points at its neighbour.
        for text in (rule, *sentences[place + 1 : place + 2], *sentences[:place][-1:]):
            if len(prose.words(text)) > 1 and statements.subject_words(text):
                return statements.headline(statements.bare(one_line(text).strip(",:; ")))
    return ""


def _without_marker(sentence: str) -> str | None:
    """None unless the sentence asks for something to be kept."""
    polite = re.sub(
        r"(?i)^(?:can|could|will) you (?=(?:please )?remember (?:to|that) )", "", sentence
    )
    if polite == sentence and sentence.endswith(("?", "？")):
        return None
    sentence = polite.rstrip("?")
    opening = re.match(_REMEMBER, sentence, re.IGNORECASE)
    rest = sentence[opening.end() :] if opening else sentence
    unquoted = re.sub(r"`[^`]*`|\"[^\"]*\"", "", rest)
    if re.search(_HENCEFORTH, unquoted, re.IGNORECASE):
        return re.sub(_HENCEFORTH, "", rest, flags=re.IGNORECASE)
    return rest if opening else None
