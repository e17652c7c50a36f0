"""Every release must read refs of format 1. Never make the bundle again, nor loosen these tests."""

from pathlib import Path

import pytest

from git_mem.model import Adoption

BUNDLE = Path(__file__).parents[1] / "fixtures" / "sync-format-1.bundle"


@pytest.fixture
def reader(ana):
    ana.git("remote", "add", "archive", BUNDLE)
    assert ana.sync("archive", pull_only=True).skipped == []
    return ana


def test_memories_keep_their_text_and_provenance(reader):
    note = reader.memory("Tokens expire in milliseconds")
    assert (note.uid, note.type, note.author, note.created_at) == (
        "0a16e0984caea4be7a847cc36e5a330f",
        "bugfix",
        "Dev",
        "2026-12-25T08:37:06Z",
    )
    assert note.narrative == "The provider counts milliseconds, naïvely read as seconds."
    assert (note.concepts, note.files_modified) == (("gotcha",), ("app.txt",))
    assert reader.memory("Payments").next_steps == "Back off"

    adopted = reader.memory("Retries need an idempotency key")
    assert (adopted.project, adopted.merged_into_project) == ("shop/retry", "shop")
    assert adopted.adoption == Adoption(
        how="squash",
        evidence="local-squash",
        commit="b29d002f93ffbcee29ee3a4547437af97ee16894",
        at="2026-12-25T08:37:12Z",
    )


def test_what_was_withdrawn_superseded_archived_dropped_or_forgotten_stays_so(reader):
    # The tombstone's fingerprint must still match the text that it was made from.
    reader.load({"title": "A regretted note", "created_at": "2026-03-01T10:00:00Z"})

    assert reader.sees() == [
        "Payments",
        "Retries need an idempotency key",
        "Retry failed payments",
        "Retry payments",
        "Start",
        "The port is 8080",
        "Tokens expire in milliseconds",
    ]
    assert reader.memory("A queue is not needed").merged_into_project is None
    assert reader.memory("The port is 80").superseded_by == reader.memory("The port is 8080").id
    assert reader.memory("Noise").archived_at == "2026-12-25T08:37:43Z"
