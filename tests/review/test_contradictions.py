from types import SimpleNamespace

import pytest

from git_mem.review import contradictions


def pairs(*titles, files=None):
    memories = [
        SimpleNamespace(id=n, created_at="", title=title, files=files[n] if files else ())
        for n, title in enumerate(titles)
    ]
    return [(first.id, second.id) for first, second in contradictions.among(memories)]


@pytest.mark.parametrize(
    "titles",
    [
        ("Always use default exports", "Never use default exports"),
        ("Do not squash commits", "We squash commits"),
        ("Prefer type casts", "Avoid type casts"),
        ("The cache is shared between workers", "The cache is no longer shared between workers"),
        ("Never mock the database", "Mock the database in unit tests"),
        ("Use yarn to install packages", "Use pnpm to install packages"),
        ("Use tabs for indentation", "Always use spaces for indentation."),
        ("Use yarn to install packages", "Use pnpm, not yarn"),
        ("Use moment in the dashboard", "Use dayjs instead of moment in the dashboard"),
        ("Push to main", "Open a pull request, never push to main"),
        ("Run the tests with pytest", "Run tests with unittest"),
        ("Prices are stored in cents", "Prices are stored in dollars"),
        ("Retry uploads three times", "Retry uploads 10 times"),
        ("The upload timeout is 30s", "The upload timeout is 60s"),
        ("Keep lines under 80 characters", "Keep lines under 100 characters"),
        ("Run migrations before the deploy", "Run migrations after the deploy"),
    ],
)
def test_these_contradict_in_either_order(titles):
    assert pairs(*titles) == pairs(*reversed(titles)) == [(0, 1)]


@pytest.mark.parametrize(
    "titles",
    [
        ("Never use yarn", "Use pnpm, not yarn"),
        ("Use pnpm to install packages", "Use pnpm instead of yarn to install packages"),
        ("Never use yarn for installs", "Never use npm for installs"),
        ("Always run the tests", "Never run the tests in parallel"),
        ("Never use mocks in integration tests", "Use mocks in unit tests"),
        ("Use tabs in Go", "Use spaces in Python"),
        ("Use tabs in Go", "Use generics in Go"),
        ("Use ruff", "Use mypy"),
        ("Using POST with a body adds a header", "Using PUT with a body adds a header"),
        ("Retries have a delay, and not this setting", "This is a setting for the proxy"),
        ("Prices are stored in cents", "Refunds are stored in cents"),
        ("Run the linter before you commit", "Run the tests before you commit"),
        ("Screen 1 keeps its padding", "Screen 2 keeps its padding"),
        ("Fix the crash in issue 12", "Fix the crash in issue 15"),
        ("Retry uploads three times", "Retry uploads 3 times"),
        ("The upload limit is 5MB", "The upload limit is 30s"),
        ("Should we squash commits?", "Never squash commits"),
        tuple(f"Use {name} for tests" for name in ("pytest", "hypothesis", "tox", "coverage")),
        ("", "Not"),
    ],
)
def test_these_can_all_hold(titles):
    assert pairs(*titles) == []


def test_notes_about_different_files_are_no_pair():
    titles = ("Use tabs for indentation", "Use spaces for indentation")
    assert pairs(*titles, files=[("go/main.go",), ("web",)]) == []
    assert pairs(*titles, files=[("web/app.js",), ("web",)]) == [(0, 1)]


def test_rewordings_of_one_rule_make_one_pair():
    assert pairs("Never use casts", "Avoid casts", "Do not use casts", "Use casts") == [(0, 3)]
