"""Whether a prompt asks an agent to go on with work that was begun earlier. Pure."""

import re

_OPENING = 300  # characters, within which a prompt would ask for it
# Every phrase has one of these. Most prompts have none, and are spared compiling the patterns.
_STEMS = ("contin", "resum", "pick", "left", "carry", "keep g", "take", "finish", "where", "hand")
_GOING_ON = r"\b(?:continue|resume|carry on|keep going|pick (?:\w+ )?up|take (?:\w+ )?over|finish)"
_ANOTHER = (
    r"\b(?:claude|codex|gemini|copilot|opencode|cursor"
    r"|(?:other|last|previous|earlier) (?:agent|conversation|session|chat))\b"
)
_EARLIER_WORK = (
    r"\bwhere (?:[\w'’]+ ){1,4}(?:left off|leave off|left it|stopped)\b|\bwhere (?:were|are) we\b"
    r"|\bwhat(?:['’]s| is| was) (?:still )?left(?: to do)?\W*$|\bthe hand-?(?:over|off)\W*$"
    rf"|{_GOING_ON}\b[^.\n]{{0,30}}(?:{_ANOTHER}|\b(?:yesterday|last time|unfinished|left off"
    r"|what (?:\w+ ){1,2}(?:started|began|doing)|(?:previous|earlier) (?:work|task))\b)"
)
_THE_REST = r"\b(?:the rest|remain\w*|left|to-?dos?|next (?:step|item|task)|(?:step|item|phase) \d)"
_BARE = (
    rf"\W*(?:(?:ok|okay|please|now|just|let['’]?s|can you)\W+)*{_GOING_ON}"
    r"(?:\W+(?:with|on|it|this|that|up|the|work|working|task|job|rest|please))*\W*"
)


def asks_to_go_on(prompt: str) -> bool:
    """As "continue where we left off" does, and "continue" with nothing more."""
    opening = prompt[:_OPENING].lower()
    if not any(stem in opening for stem in _STEMS):
        return False
    return bool(re.search(_EARLIER_WORK, opening) or re.fullmatch(_BARE, opening))


def means_anothers_work(prompt: str) -> bool:
    """As "continue where Codex stopped" does."""
    return asks_to_go_on(prompt) and bool(re.search(_ANOTHER, prompt[:_OPENING].lower()))


def mentions_the_rest(prompt: str) -> bool:
    """As "do the remaining items" does, which names no work in particular."""
    return bool(re.search(rf"{_GOING_ON}|{_THE_REST}", prompt[:_OPENING].lower()))
