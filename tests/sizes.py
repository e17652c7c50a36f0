"""Tests that are slow by nature run small in `make test`, and at full size in `make test-all`."""

import pytest
from hypothesis import settings


def small_and_full(name, small, full):
    return pytest.mark.parametrize(name, [small, pytest.param(full, marks=pytest.mark.full)])


def examples(full):
    """How many examples to try, where the thorough profile is to try `full` and not 100."""
    return full * settings.default.max_examples // 100
