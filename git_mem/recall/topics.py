"""Whether a prompt names one of the topics that a lesson is kept for. Pure."""

from collections.abc import Iterable, Sequence

from git_mem.english import prose, vocabulary
from git_mem.search import terms

_MOST_CHARACTERS = 4000


class Mentions:
    def __init__(self, prompts: Sequence[str]) -> None:
        lines = [line for prompt in prompts for line in prompt[:_MOST_CHARACTERS].split("\n")]
        self._sentences = [_stems(sentence) for line in lines for sentence in prose.split(line)]

    def name(self, topics: Iterable[str]) -> bool:
        """A topic is named by a sentence that has all of its words, in any order and form."""
        wanted = [_stems(topic) for topic in topics]
        return any(words and words <= said for words in wanted for said in self._sentences)


def _stems(text: str) -> set[str]:
    return {vocabulary.stem(word) for word in terms.split(text.lower())}
