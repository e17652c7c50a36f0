import copy
import dataclasses
import pickle

import pytest

from git_mem.frozen import Frozen, replace


class Point(Frozen):
    x: int
    y: int = 0


class Labelled(Point):
    label: str = ""


class Other(Frozen):
    x: int
    y: int = 0


def test_values_are_equal_by_type_and_fields():
    assert Point(1) == Point(x=1, y=0) == replace(Point(2), x=1)
    assert Point(1) not in (Point(1, 1), Other(1), (1, 0))
    assert len({Point(1), Point(1, 0)}) == 1
    assert repr(Labelled(1, label="a")) == "Labelled(x=1, y=0, label='a')"


@pytest.mark.parametrize(
    "make", [Point, lambda: Point(1, z=2), lambda: Point(1, x=1), lambda: Point(1, 2, 3)]
)
def test_a_missing_unknown_or_repeated_field_is_refused(make):
    with pytest.raises(TypeError, match="Point takes x, y"):
        make()


def test_a_value_can_be_copied_but_not_changed():
    value = Labelled(1, 2, "a")
    assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == value
    with pytest.raises(dataclasses.FrozenInstanceError):
        value.x = 2


def test_replace_takes_a_real_dataclass_too():
    real = dataclasses.make_dataclass("Real", ["x"], frozen=True)
    assert replace(real(1), x=2) == real(2)
