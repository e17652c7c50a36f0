"""A request's parameters, read strictly: every refusal names the parameter as it was spelled."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from git_mem import text
from git_mem.api import standings
from git_mem.api.filters import DATE, FLAG, OFFERED, Filter, build_filters
from git_mem.errors import FieldError, InputError
from git_mem.frozen import Frozen, replace
from git_mem.model import Filters, Ref
from git_mem.view import View
from git_mem.web.responses import Json

SCOPE = ("project", "all", "all_projects", "line")
FILTERS = (*(offered.option for offered in OFFERED), "retired", "archived", "dead_ends")
PAGING = ("limit", "offset")
# Other spellings, most of them claude-mem's.
ALIASES = {
    "q": "query",
    "dateStart": "since",
    "dateEnd": "until",
    "obs_type": "type",
    "concepts": "concept",
    "files": "file",
    "depth_before": "before",
    "depth_after": "after",
}
MOST_ITEMS = 1000

_LARGEST = 10**9
_FLAGS = {"": True, "true": True, "1": True, "false": False, "0": False}


class Page(Frozen):
    limit: int
    offset: int

    @property
    def fetch(self) -> int:
        """One more than is shown, which tells whether another page follows."""
        return self.limit + 1

    def of(self, fetched: Sequence[Json]) -> Json:
        return {
            "items": fetched[: self.limit],
            "limit": self.limit,
            "offset": self.offset,
            "has_more": len(fetched) > self.limit,
        }

    def among(self, everything: Sequence[Json]) -> Json:
        return self.of(everything[self.offset : self.offset + self.fetch])


class Parameters:
    def __init__(
        self,
        query: Iterable[tuple[str, str]],
        accepted: Sequence[str],
        path: Mapping[str, str],
        body: bytes = b"",
    ) -> None:
        self._body = body
        self._values = {name: [value] for name, value in path.items()}
        self._spellings: dict[str, str] = {}
        for spelling, value in query:
            name = ALIASES.get(spelling, spelling)
            if name not in (*accepted, "token"):
                takes = ", ".join(accepted) or "none"
                raise InputError(f"unknown parameter {spelling[:80]!r}; this route takes: {takes}")
            self._values.setdefault(name, []).append(text.storable(value))
            self._spellings[name] = spelling

    @contextmanager
    def about(self, name: str) -> Iterator[None]:
        """Within the block, a refused input is this parameter's."""
        try:
            yield
        except InputError as error:
            raise InputError(f"parameter {self._spellings.get(name, name)!r}: {error}") from None

    def text(self, name: str) -> str | None:
        with self.about(name):
            return self._one(name) or None

    def required(self, name: str) -> str:
        with self.about(name):
            value = self._one(name)
            if not value:
                raise InputError("a value is required")
            return value

    def flag(self, name: str) -> bool:
        with self.about(name):
            value = self._one(name)
            if value is not None and value.lower() not in _FLAGS:
                raise InputError(f"{value[:80]!r} is neither true nor false")
            return value is not None and _FLAGS[value.lower()]

    def number(self, name: str, default: int = 0, *, least: int = 0, most: int = _LARGEST) -> int:
        with self.about(name):
            value = self._one(name)
            if value is None:
                return default
            is_digits = value.isascii() and value.isdigit() and len(value) < 20
            if not (is_digits and least <= int(value) <= most):
                raise InputError(f"{value[:80]!r} is not a whole number from {least} to {most:,}")
            return int(value)

    def choice(self, name: str, allowed: Sequence[str]) -> str:
        """The first that is allowed is the default."""
        with self.about(name):
            value = (self._one(name) or allowed[0]).lower()
            if value not in allowed:
                raise InputError(f"{value[:80]!r} is not one of {', '.join(allowed)}")
            return value

    def ref(self, name: str) -> Ref:
        value = self.required(name)
        with self.about(name):
            return Ref.parse(value)

    def page(self) -> Page:
        return Page(self.number("limit", 20, least=1, most=MOST_ITEMS), self.number("offset"))

    def body(self) -> Json:
        try:
            fields = json.loads(self._body)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise InputError('the body must be a JSON object, such as {"title": "A new title"}')
        return fields

    def filters(self, view: View) -> Filters:
        try:
            filters = build_filters(view, {each.field: self._filter(each) for each in OFFERED})
        except FieldError as error:
            with self.about(next(each.option for each in OFFERED if each.field == error.field)):
                raise
        filters = replace(
            filters,
            summaries=self.flag("summaries"),
            retired=self.flag("retired") or self.flag("archived"),
            current=not self.flag("archived"),
        )
        if self.flag("dead_ends"):
            return replace(filters, only=standings.dead_end_memories(view))
        return filters

    def _filter(self, offered: Filter) -> object:
        name = offered.option
        if offered.takes == FLAG:
            return not self.flag(name)
        return self.text(name) if offered.takes == DATE else self._values.get(name)

    def _one(self, name: str) -> str | None:
        values = self._values.get(name, [])
        if len(values) > 1:
            raise InputError("give it only once")
        return values[0].strip() if values else None
