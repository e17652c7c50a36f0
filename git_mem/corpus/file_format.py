"""The JSON of a corpus file. Users keep these files, so the keys never change. Pure."""

from typing import Any, TypeVar

from git_mem.corpus.values import Answered, Corpus, Member, Recipe
from git_mem.model import Filters, Ref

FORMAT = 1

Record = dict[str, Any]
T = TypeVar("T")


def write(corpus: Corpus) -> Record:
    return {
        "format": FORMAT,
        "name": corpus.name,
        "description": corpus.description,
        "built_at": corpus.built_at,
        "recipe": _write_recipe(corpus.recipe),
        "members": [{"ref": m.ref, "uid": m.uid, "title": m.title} for m in corpus.members],
        "tokens": corpus.tokens,
        "briefing": corpus.briefing,
        "turns": [
            {"question": t.question, "answer": t.answer, "cited": t.cited} for t in corpus.turns
        ],
    }


def is_from_newer_release(record: Record) -> bool:
    return _value(record["format"], int) > FORMAT


def read(record: Record, name: str) -> Corpus:
    """`name` is the file's, which the user may have changed. Unknown keys are ignored.

    A record of the wrong shape raises LookupError, TypeError or InputError.
    """
    return Corpus(
        name=name,
        description=_value(record["description"], str),
        built_at=_value(record["built_at"], str),
        recipe=_read_recipe(record["recipe"]),
        members=tuple(_read_member(member) for member in _value(record["members"], list)),
        tokens=_value(record["tokens"], int),
        briefing=_value(record.get("briefing", ""), str),
        turns=tuple(_read_turn(turn) for turn in _value(record["turns"], list)),
    )


def _write_recipe(recipe: Recipe) -> Record:
    return {
        "query": recipe.query,
        "mode": recipe.mode,
        "limit": recipe.limit,
        "filters": recipe.filters.as_json(),
        "project": recipe.project,
        "unmerged": recipe.unmerged,
        "folder": recipe.folder,
    }


def _read_recipe(record: Record) -> Recipe:
    return Recipe(
        query=_value(record["query"], str),
        mode=_value(record["mode"], str),
        limit=_value(record["limit"], int),
        filters=_read_filters(_value(record["filters"], dict)),
        project=_optional_text(record["project"]),
        unmerged=_value(record["unmerged"], bool),
        folder=_optional_text(record["folder"]),
    )


def _read_filters(record: Record) -> Filters:
    """Any key may be missing, so that releases with different filters can share a file."""
    found: Record = {}
    for name, default in Filters().as_json().items():
        if record.get(name, default) is default:
            continue
        if name == "only":
            found[name] = tuple(map(Ref.from_key, _values(record[name], int)))
        elif default == ():
            found[name] = _values(record[name], str)
        else:
            found[name] = _value(record[name], str if default is None else bool)
    return Filters(**found)


def _read_member(record: Record) -> Member:
    return Member(
        ref=Ref.parse(_value(record["ref"], str)),
        uid=_value(record["uid"], str),
        title=_value(record["title"], str),
    )


def _read_turn(record: Record) -> Answered:
    return Answered(
        question=_value(record["question"], str),
        answer=_value(record["answer"], str),
        cited=tuple(Ref.parse(ref) for ref in _values(record["cited"], str)),
    )


def _value(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


def _values(values: object, kind: type[T]) -> tuple[T, ...]:
    return tuple(_value(value, kind) for value in _value(values, list))


def _optional_text(value: object) -> str | None:
    return None if value is None else _value(value, str)
