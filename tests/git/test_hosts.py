"""Each hosting site's refs and messages lead to the right request."""

import pytest

from git_mem.git import hosts


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Retry payments (#12)\n\n* Fix #3", 12),
        ("Merge pull request #12 from ana/retry", 12),
        ("Merge pull request 'Retry payments' (#12) from retry into main", 12),
        ("Merge branch 'retry' into 'main'\n\nSee merge request team/shop!12", 12),
        ("Pull request #12: Retry payments", 12),
        ("Merge pull request #12 in TEAM/shop from retry to main", 12),
        ("Merged in retry (pull request #12)", 12),
        ("Merged PR 12: Retry payments", 12),
        ("Retry payments\n\nReviewed-on: https://review.example.com/c/shop/+/12", 12),
        ("Fix #12 by retrying\n\nAs in pull request #3", None),
    ],
)
def test_a_commit_names_its_request(message, number):
    assert hosts.request_named_by(message) == number


@pytest.mark.parametrize("subject", ["Retry (#7)", "Pull request #7: Retry", "Merged PR 7: Retry"])
def test_a_squashs_title_is_the_commits_once_the_number_is_off(subject):
    assert hosts.bare_title(subject) == "Retry"


def test_a_head_beats_a_trial_merge_and_the_last_patch_set_the_others():
    refs = ["refs/pull/1/merge", "refs/pull/1/head", "refs/pull/2/merge", "refs/pull-requests/3/to"]
    refs += [f"refs/changes/04/104/{version}" for version in (10, 9, "meta")]
    assert hosts.best_refs(refs) == {
        1: "refs/pull/1/head",
        2: "refs/pull/2/merge",
        104: "refs/changes/04/104/10",
    }
