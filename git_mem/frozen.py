"""Immutable values that are written as frozen dataclasses are, and cost nothing to define.

`dataclasses` and `typing.NamedTuple` are slow to import, and compile code for each class. Either
would be a tenth of a git hook's time or more.
"""

from __future__ import annotations

__all__ = ["Frozen", "replace"]

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from dataclasses import replace
    from typing import ClassVar, dataclass_transform
else:

    def dataclass_transform(**_: bool) -> object:
        return lambda cls: cls

    def replace(value: object, /, **changes: object) -> object:
        if isinstance(value, Frozen):
            if not changes.keys() <= value._defaults.keys():
                raise TypeError(f"{type(value).__name__} takes {', '.join(value._defaults)}")
            copy = object.__new__(type(value))
            _set(copy, "__dict__", value.__dict__ | changes)
            return copy
        import dataclasses  # the type checker lets any dataclass through

        return dataclasses.replace(value, **changes)


_REQUIRED = object()
_set = object.__setattr__


@dataclass_transform(frozen_default=True)
class Frozen:
    """Its fields are its annotations, after those of its base. `vars` has them, in order."""

    _defaults: ClassVar[dict[str, object]] = {}
    _required: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        """`kw_only` is for the type checker."""
        own = {name: getattr(cls, name, _REQUIRED) for name in cls.__annotations__}
        cls._defaults = cls._defaults | own
        cls._required = frozenset(name for name, v in cls._defaults.items() if v is _REQUIRED)
        type.__setattr__(cls, "__match_args__", tuple(cls._defaults))

    def __init__(self, /, *in_order: object, **given: object) -> None:
        if len(in_order) == len(self._defaults) and not given:  # a row, of which there are many
            self.__dict__.update(zip(self._defaults, in_order))  # noqa: B905 - `strict` is slow
            return
        count = len(in_order) + len(given)
        if in_order:
            given.update(zip(self._defaults, in_order, strict=False))
        values = self._defaults | given
        if (
            len(given) != count
            or len(values) != len(self._defaults)
            or not given.keys() >= self._required
        ):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._defaults)}")
        _set(self, "__dict__", values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({shown})"

    def __setattr__(self, name: str, value: object) -> None:
        from dataclasses import FrozenInstanceError

        raise FrozenInstanceError(f"cannot change the field {name!r}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)
