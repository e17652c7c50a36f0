"""Another conversation that ruled on the same subject, which the prompt's words may not reach."""

import math
from collections import Counter

from git_mem.context import kinds
from git_mem.english import vocabulary
from git_mem.model import Memory, Ref
from git_mem.recall import episodes, passages
from git_mem.recall.episodes import Episode
from git_mem.recall.topic import Topic
from git_mem.store import reading, recall_queries
from git_mem.view import View

_MOST_MEMORIES = 12
_MOST_CONVERSATIONS = 3
_LEAST_LIKENESS = 0.16  # a cosine
_LEAST_WORDS_RULED_ON = 3


def of(view: View, episode: Episode) -> tuple[Memory, Topic] | None:
    """Its memory, and the subject that they share. One that is later is preferred."""
    # In mere talk a ruling is on the subject, though it may repeat none of its words.
    is_talk = episode.has_a_ruling and not any(each.did_work for each in episode.exchanges)
    is_a_decision = episode.is_a_decision
    if not (is_a_decision or is_talk):
        return None
    own = episode.best.memory
    topic, profile = _profile(view, episode)
    keys = recall_queries.visible(view.store, view.scope, topic.best_keys(), _MOST_MEMORIES)
    others: dict[str | None, Memory] = {}
    for memory in reading.get(view.store, map(Ref.from_key, keys)):
        is_due = is_a_decision or memory.created_at > own.created_at
        if is_due and kinds.is_turn(memory) and memory.session != own.session:
            others.setdefault(memory.session, memory)
    found = []
    for memory in list(others.values())[:_MOST_CONVERSATIONS]:
        other = episodes.around(view, memory, topic.weights)
        stated = " ".join(each.said for each in other.exchanges if each.states_something)
        if len(passages.words_in(stated, topic.weights)) < _LEAST_WORDS_RULED_ON:
            continue
        likeness = _cosine(profile, _profile(view, other)[1])
        if likeness >= _LEAST_LIKENESS:
            found.append((memory.created_at > own.created_at, likeness, memory))
    return (max(found, key=lambda each: each[:2])[2], topic) if found else None


def _profile(view: View, episode: Episode) -> tuple[Topic, dict[str, float]]:
    """Its subject's words, each weighted by its rarity and by how often it comes up."""
    counts = episode.subject()
    topic = Topic(view.store, [" ".join(counts)])
    by_stem: Counter[str] = Counter()
    for word, count in counts.items():
        by_stem[vocabulary.stem(word)] += count
    profile = {}
    for word, weight in topic.weights.items():
        profile[vocabulary.stem(word)] = weight * by_stem[vocabulary.stem(word)]
    return topic, profile


def _cosine(first: dict[str, float], second: dict[str, float]) -> float:
    lengths = math.hypot(*first.values()) * math.hypot(*second.values())
    return sum(weight * second.get(word, 0) for word, weight in first.items()) / (lengths or 1)
