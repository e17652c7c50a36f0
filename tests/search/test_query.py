"""Properties of the query language, checked against a real text index."""

from itertools import combinations

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.sizes import examples

WORDS = ("ant", "bee", "cat", "dog")
SUBSETS = [subset for size in range(1, 5) for subset in combinations(WORDS, size)]
SYNTAX = ["AND", "OR", "NOT", "NEAR", "(", ")", '"', "“", "*", "^", "-", ":", "{", " ", " ", "用户"]

# Searching changes nothing, so examples may share a store.
shared_store = settings(
    max_examples=examples(300),
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
expressions = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR"]), inner),
    max_leaves=5,
)


@pytest.fixture
def animals(library):
    library.add(*(" ".join(subset) for subset in SUBSETS))
    return library


@shared_store
@given(st.lists(st.sampled_from([*SYNTAX, *WORDS]) | st.text(max_size=3), max_size=30))
@example(["("] * 45 + ["ant OR bee"] + [")"] * 45)
@example(["NOT"] * 99 + ["ant"])
@example(["NOT ("] * 30 + ["ant"] + [")"] * 30)
@example(["NOT ( bee OR cat AND"] * 9 + ["ant"] + [")"] * 9)
@example(["ant AND"] * 1000)
@example(['"ant"'] * 100)
@example(['"ant"'] * 1500)
def test_no_text_is_a_syntax_error(animals, pieces):
    for text in ("".join(pieces), " ".join(pieces)):
        found = animals.titles(text)
        assert len(found) == len(set(found))


@shared_store
@given(expressions, expressions)
def test_operators_mean_what_they_do_in_logic(animals, wanted, unwanted):
    def holds(expression, subset):
        return eval(expression.lower(), {word: word in subset for word in WORDS})

    expected = {" ".join(s) for s in SUBSETS if holds(wanted, s) and not holds(unwanted, s)}
    assert set(animals.titles(f"{wanted} NOT {unwanted}")) == expected


@settings(shared_store, max_examples=examples(100))
@given(st.lists(st.sampled_from([*SYNTAX, *WORDS]), max_size=8))
def test_a_memory_is_found_by_its_own_title(library, pieces):
    title = " ".join(["ant", *pieces, "bee"])
    with library.store.transaction(dry_run=True):
        ref = library.add(title)
        assert [memory.ref for memory in library.search(title).memories] == [ref]
