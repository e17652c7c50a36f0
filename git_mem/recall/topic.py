"""What the agent is working on, as words that are weighted by how rare they are in the store."""

import math
from collections.abc import Mapping, Sequence

from git_mem.english import vocabulary
from git_mem.recall import task_words, weights
from git_mem.store import word_matches
from git_mem.store.database import Store

# A store of a few memories says little about which words are rare, so it is taken to have more.
_UNSEEN_MEMORIES = 50


class Topic:
    def __init__(self, store: Store, texts: Sequence[str]) -> None:
        """The first text counts most."""
        self.weights: dict[str, float] = {}  # from 0, for a word in every memory, to about 1
        self.unknown = 0  # how many specific words are in no memory
        self._holders: dict[str, list[int]] = {}
        emphasis: dict[str, float] = {}
        for place, text in enumerate(texts):
            for word in task_words.of(text):
                emphasis.setdefault(word, weights.EARLIER_PROMPT if place else 1.0)
        self.references = task_words.references(texts[0]) if texts else set()
        self.specific_words = sum(map(task_words.is_specific, emphasis))
        total = word_matches.memory_count(store) + _UNSEEN_MEMORIES
        for word, factor in emphasis.items():
            holders, count = word_matches.holders(store, word)
            if not holders:
                self.unknown += task_words.is_specific(word)
            elif not self._is_another_form(word, holders):
                self._holders[word] = holders
                self.weights[word] = factor * max(math.log(total / count), 0) / math.log(total)
        self.total = sum(self.weights.values())

    def best_keys(self) -> list[int]:
        """The memories that have any of the words, by `Ref.key`, with the likeliest first."""
        sums: dict[int, float] = {}
        for word, holders in self._holders.items():
            weight = self.weights[word]
            for key in holders:
                sums[key] = sums.get(key, 0) + weight
        return sorted(sorted(sums, reverse=True), key=sums.__getitem__, reverse=True)

    def weight_of(self, places: Mapping[str, float]) -> float:
        """Takes each word that a text has, with how much its place there counts."""
        return sum(self.weights.get(word, 0) * place for word, place in places.items())

    def _is_another_form(self, word: str, holders: list[int]) -> bool:
        """The index takes `key` and `keys` for one word, which must not count twice."""
        alike = [other for other, its in self._holders.items() if its == holders]
        return any(vocabulary.begin_alike(word, other) for other in alike)
