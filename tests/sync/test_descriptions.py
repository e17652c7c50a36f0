"""A reviewer's checkout describes a branch as its author shared it."""

import pytest

from tests.sync.branching import NOTE, host, push_branch  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("host")]


@pytest.mark.parametrize("how", [["gzip"], ["--detach", "origin/gzip"]])
def test_a_reviewer_gets_the_authors_decisions_and_adds_their_own(ana, ben, how):
    push_branch(ana)
    ana.note("Zeroes only", type="decision", narrative="Other bytes may be an attack.")
    ana.note("The walrus wants it", type="decision", local=True)
    ana.sync(branch=True)
    ben.git("fetch", "-q")
    ben.sync()
    ben.git("switch", "-q", *how)
    ben.note("At most 512 bytes", type="decision")

    told = ben.json("report", "--pr")

    assert {each["text"] for each in told["decisions"]} == {"Zeroes only", "At most 512 bytes"}
    assert [each["text"] for each in told["notes"]] == [NOTE]
    assert [each["text"] for each in told["changes"]] == ["Make line 3 say padded", "Allow padding"]
