"""The files that git encrypts, or passes through some other filter that may hide their text."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from git_mem.english import vocabulary
from git_mem.folders import git_filter
from git_mem.git import path_rules, process
from git_mem.git.repository import Repository
from git_mem.sync import record_format

# These leave a file's text readable by whoever can read the repository.
_OPEN_FILTERS = ("lfs", git_filter.DRIVER)
_WITH_A_FILTER = ":(exclude,attr:!filter)"
_COMMON_WORDS = (
    *(vocabulary.SMALL, vocabulary.FILLER, vocabulary.EVERYDAY, vocabulary.GENERAL),
    *(vocabulary.OF_THE_PROJECT, vocabulary.FRAMING),
)
_MOST_CHARACTERS = 1_000_000  # of each file


class FilteredFiles:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._is_committed: dict[str, bool] = {}

    def among(self, paths: Iterable[str]) -> set[str]:
        drivers = path_rules.filters(self._repo, set(filter(record_format.is_inside, paths)))
        return {path for path, driver in drivers.items() if driver not in _OPEN_FILTERS}

    def are_quoted_in(self, *texts: str) -> bool:
        """Whether a word of theirs is there, which no file shows as it is committed.

        A search or a script can show an agent their text without ever naming them.
        """
        if not (texts and self._words):
            return False
        return not all(map(self._is_in_the_open, self._words & _words_of(" ".join(texts))))

    @cached_property
    def _words(self) -> set[str]:
        listed = self._repo.raw("ls-files", "-z", "--", _WITH_A_FILTER)
        words = set()
        for name in self.among(os.fsdecode(listed).split("\0")[:-1]):
            path = os.path.join(self._repo.root, name)
            # A notebook's filter strips what it printed, and that has words of every kind.
            if not name.endswith(".ipynb"):
                with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                    words |= _words_of(file.read(_MOST_CHARACTERS))
        return words.difference(*_COMMON_WORDS)

    def _is_in_the_open(self, word: str) -> bool:
        if word not in self._is_committed:
            # Git ignores the case of ASCII letters alone.
            spellings = [f"-e{each}" for each in {word, word.title(), word.upper()}]
            try:
                self._repo.raw("grep", "-qIiwF", *spellings, "HEAD", "--", env=process.NO_FETCH)
                self._is_committed[word] = True
            except process.GitExitError:  # also if a partial clone cannot tell
                self._is_committed[word] = False
        return self._is_committed[word]


def _words_of(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
