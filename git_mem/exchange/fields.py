"""Reading the values of a JSON object that someone else wrote."""

from __future__ import annotations

import json

from git_mem import dates
from git_mem.errors import InputError
from git_mem.text import storable

_LARGEST_NUMBER = 2**53


class Fields:
    """Typed access by name, in any letter case. A wrong kind of value raises InputError."""

    def __init__(self, value: object, what: str = "a record") -> None:
        if not isinstance(value, dict):
            raise InputError(f"{what} must be a JSON object")
        self.values = {str(name).strip().lower(): item for name, item in value.items()}

    def text(self, name: str) -> str:
        value = self.values.get(name)
        return "" if value is None else _text(value, name)

    def optional(self, name: str) -> str | None:
        return self.text(name) or None

    def texts(self, name: str) -> tuple[str, ...]:
        """A list; one written as a JSON string, or a lone item, is taken too."""
        value = self.values.get(name)
        if value is None:
            return ()
        if isinstance(value, str) and value.startswith("["):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                value = [value]
        items = value if isinstance(value, list) else [value]
        return tuple(filter(None, [_text(item, name) for item in items]))

    def number(self, name: str) -> int | None:
        value = self.values.get(name)
        if value is None or (isinstance(value, int) and abs(value) < _LARGEST_NUMBER):
            return value
        raise InputError(f"`{name}` must be a whole number")

    def flag(self, name: str) -> bool:
        return str(self.values.get(name)).lower() in ("true", "1", "yes")

    def time(self, name: str) -> str | None:
        text = self.text(name).strip()
        return dates.parse(text) if text else None

    def child(self, name: str) -> Fields | None:
        value = self.values.get(name)
        return None if value is None else Fields(value, f"`{name}`")

    def children(self, name: str) -> list[Fields]:
        values = self.values.get(name) or []
        if not isinstance(values, list):
            raise InputError(f"`{name}` must be a list")
        return [Fields(value, f"each of `{name}`") for value in values]


def _text(value: object, name: str) -> str:
    if isinstance(value, (list, dict)):
        raise InputError(f"`{name}` must be text, not a nested list or object")
    return "" if value is None else storable(str(value))
