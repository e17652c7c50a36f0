"""The words of a prompt that could name something in a project. Pure."""

import re

from git_mem.search import terms

_MOST_WORDS = 40
# What people say to steer any work. These help to rank, but never make a match by themselves.
_EVERYDAY = """
    actually add again ahead all already alright another any anything approach approve approved back
    better between bit both branch broken build call carry change changes check clean code commit
    commits continue correct could d didn difference different doesn don done error errors
    everything explain fail failed failing fails file files fine finish first fix fixed get give go
    going good great hello help hi idea instead isn issue keep know last left let lets lgtm like
    little ll longer look looks lot m main make maybe mean means merge more move much need new next
    nice nope ok okay one open option other others perfect plan please pr problem proceed pull push
    re ready really remove rest revert review right run same second see ship shorter should
    show simple simply something sorry sounds start step still stop summarize summary sure tell test
    tests thank thanks thing things think time today try understand undo until up update use ve wait
    want way well whatever work working works would write wrong yeah yep yes
"""
EVERYDAY = frozenset(_EVERYDAY.split())
# Words of time, amount and manner, and those of any program. It takes two to make a match.
_GENERAL = """
    afternoon allow always bad best big bigger bug button case class cool correctly couple create
    current data date day deal default detail double drop early easy either else end enough entire
    evening example extra fast faster feature few field final find finished folder forget form free
    full function half handle hard high hold hour item job large late later leave line list load
    long low matter method mind minute mode moment month morning name never night note number off
    old order original page part pause place point print put question quick quickly rather read real
    reason result retry return running safe save say send sense set short side skip slow small soon
    sort stay store string stuff support switch take three tomorrow top total true turn twice two
    type user value version week whole word worry year yesterday
"""
GENERAL = frozenset(_GENERAL.split())
# Alone, "retry" steers the work. Beside "refunds", it is what the work is about.
_STEERING_ALONE = frozenset({"retry"})
_OF_THE_PROJECT = """
    add broken bug build change configure crash crashes debug delete deploy disable enable error
    fail failing fails fix implement install integration investigate migrate optimise optimize our
    refactor release remove rename replace review rewrite test tests update upgrade we
"""
_SLASH_COMMAND = r"\A/[\w:-]+(?=\s|\Z)"


def of(text: str) -> list[str]:
    words = terms.telling(re.sub(_SLASH_COMMAND, "", text))
    # In a long paste, the question is at one end or the other.
    if len(words) > _MOST_WORDS:
        return words[: _MOST_WORDS - 10] + words[-10:]
    return words


def is_specific(word: str) -> bool:
    return word not in EVERYDAY and len(word) > 1 and not word.isdigit()


def is_a_subject(word: str) -> bool:
    """Whether it can say alone what a prompt is about, as "webhook" can and "minute" cannot."""
    return word not in GENERAL and word.removesuffix("s") not in GENERAL


def is_about_the_project(prompt: str) -> bool:
    """Whether it surely is: it asks for work, or says "we"."""
    return not set(_OF_THE_PROJECT.split()).isdisjoint(re.findall(r"\w+", prompt.lower()))


def names_a_task(prompt: str) -> bool:
    """False of "yes" and "commit this", which leave the task as it was."""
    return any(is_specific(word) for word in set(of(prompt)) - _STEERING_ALONE)
