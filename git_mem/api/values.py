"""Checking what a caller gave, whichever front end it came through."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from git_mem import text
from git_mem.errors import FieldError, InputError
from git_mem.model import Ref

Text = str | os.PathLike[str]
Texts = Text | Iterable[Text]
Id = int | str  # 12, "#12" or "S12"
Ids = Id | Iterable[Id]

LARGEST_COUNT = 10**9


@contextmanager
def about(field: str) -> Iterator[None]:
    """Within the block, a refused input is this field's."""
    try:
        yield
    except InputError as error:
        raise FieldError(field, str(error)) from None


def string(field: str, given: object) -> str:
    if isinstance(given, os.PathLike):
        given = os.fspath(given)
    if not isinstance(given, str):
        raise FieldError(field, f"{field} must be text, not {type(given).__name__}")
    return given


def strings(field: str, given: Texts | None) -> list[str]:
    """One string is one value, and never a list of its characters."""
    return [string(field, value) for value in _listed(given)]


def words(field: str, given: Texts | None) -> tuple[str, ...]:
    """Values in lower case. They may also be separated by commas."""
    return text.words(strings(field, given))


def refs(given: Ids | None) -> list[Ref]:
    """Each memory once, in the order given."""
    return list(dict.fromkeys(map(Ref.parse, id_words(given))))


def id_words(given: Ids | None) -> list[str]:
    """Ids may also be separated by commas."""
    found = []
    for value in _listed(given):
        found += [word.strip() for word in str(value).split(",") if word.strip()]
    return found


def count(field: str, given: int) -> int:
    if type(given) is not int or not 0 <= given <= LARGEST_COUNT:
        raise FieldError(
            field, f"{field} is {given!r}; give a whole number from 0 to {LARGEST_COUNT:,}"
        )
    return given


def _listed(given: object) -> list[object]:
    if given is None:
        return []
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [given]
