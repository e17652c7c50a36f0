"""Whether a prompt asks an agent to go on with work that was begun earlier. Pure."""

import re

_OPENING = 300  # characters, within which a prompt would ask for it
# Every phrase has one of these. Most prompts have none, and are spared compiling the patterns.
_STEMS = (
    *("contin", "resum", "pick", "left", "carry", "keep", "take", "finish", "where", "hand"),
    *("go on", "remain", "working on"),
)
_GOING_ON = (
    r"\b(?:continue|resume|carry on|go on(?=\W*$| with| where)|keep (?:going|working)"
    r"|pick (?:\w+ )?up|take (?:\w+ )?over|finish)"
)
_ANOTHER = (
    r"\b(?:claude|codex|gemini|copilot|opencode|cursor"
    r"|(?:other|last|previous|earlier) (?:agent|conversation|session|chat))\b"
)
_HERE = r"(?: (?:here|(?:on|in) (?:this|the) (?:branch|worktree)))?"
_EARLIER_WORK = (
    r"\bwhere (?:[\w'’]+ ){1,4}(?:(?:left off|leave off|left it|stopped)\b|(?:get|got) to\W*$)"
    r"|\bwhere (?:were|are) we\b"
    rf"|\bwhat(?:(?:['’]s| is| was) (?:still )?left| remains)(?: to (?:do|be done))?{_HERE}\W*$"
    r"|\bthe hand-?(?:over|off)\W*$|\bwhat (?:was i|were (?:we|you)) working on\b"
    rf"|{_GOING_ON}\b[^.\n]{{0,30}}(?:{_ANOTHER}|\b(?:yesterday|last time|unfinished|left off"
    r"|what (?:\w+ ){1,2}(?:started|began|doing)|(?:previous|earlier) (?:work|task))\b)"
)
_THE_REST = r"\b(?:the rest|remain\w*|left|to-?dos?|next (?:step|item|task)|(?:step|item|phase) \d)"
_BARE = (
    rf"\W*(?:(?:hi|hey|sorry|ok|okay|please|now|just|let['’]?s|can you)\W+)*{_GOING_ON}"
    r"(?:\W+(?:with|on|it|this|that|up|the|work|working|task|job|rest|please|here|branch"
    r"|remaining|open|items|tasks|to-?dos?|list))*\W*"
)
_HAS_STOPPED = rf"{_ANOTHER}[^.\n]{{0,30}}\b(?:limit|ran out|cut off|crashed|died|stopped)\b"
_FOR_THE_NEXT = (
    r"\b(?:write|leave|give|prepare|make)(?: \w+){0,3} hand-?(?:over|off)"
    r"(?: notes?| summary)?(?:\W*$|[.,]| for\b| so\b)"
    r"|\b(?:write (?:down|up)|summari[sz]e|note down|tell me) where (?:you|we|things)\b"
    r"|\b(?:someone|somebody|whoever|another agent|next (?:agent|session|person))\b[^.\n]{0,20}"
    r"\b(?:pick (?:\w+ )?up|picks (?:\w+ )?up|takes? (?:\w+ )?over|continue|carry on)\b"
    r"|\b(?:stop|pause|wrap (?:it )?up) (?:here|for (?:now|today|tonight|the day))\b"
    r"|\bcall it a (?:day|night)\b"
)


def asks_to_go_on(prompt: str) -> bool:
    """As "continue where we left off" does, and "continue" with nothing more."""
    opening = prompt[:_OPENING].lower()
    if not any(stem in opening for stem in _STEMS):
        return False
    if re.search(_EARLIER_WORK, opening) or re.fullmatch(_BARE, opening):
        return True
    # "Claude hit its limit. Please continue."
    last = re.split(r"[.,;!] +", opening.strip())[-1]
    return bool(re.fullmatch(_BARE, last) and re.search(_HAS_STOPPED, opening))


def means_anothers_work(prompt: str) -> bool:
    """As "continue where Codex stopped" does."""
    return asks_to_go_on(prompt) and bool(re.search(_ANOTHER, prompt[:_OPENING].lower()))


def asks_for_a_hand_over(prompt: str) -> bool:
    """As "stop here, and write down where you are" does."""
    return bool(re.search(_FOR_THE_NEXT, prompt[:_OPENING].lower()))


def mentions_the_rest(prompt: str) -> bool:
    """As "do the remaining items" does, which names no work in particular."""
    return bool(re.search(rf"{_GOING_ON}|{_THE_REST}", prompt[:_OPENING].lower()))
