"""Of two sentences that differ only in one sign, that sign decides which becomes the title."""

import pytest

from git_mem.capture import statements

# The worse sentence, and the better.
PAIRS = {
    "points at something else": (
        "The exporter skips these archived invoices at night",
        "The exporter skips all archived invoices at night",
    ),
    "leans on an earlier sentence": (
        "The exporter skips the archived invoices in that queue",
        "The exporter skips the archived invoices in any queue",
    ),
    "supposes": (
        "The exporter could skip the archived invoices at night",
        "The exporter can skip the archived invoices at night",
    ),
    "announces a list": (
        "The exporter skips the archived invoices in two regions",
        "The exporter skips the archived invoices in all regions",
    ),
    "instructs or goes on": (
        "Use the nightly exporter for the archived invoices",
        "Pause the nightly exporter for the archived invoices",
    ),
    "gives no reason or limit": (
        "The exporter skips the archived invoices also at night",
        "The exporter skips the archived invoices only at night",
    ),
    "cites a line": (
        "The exporter skips the archived invoices in export.py:40",
        "The exporter skips the archived invoices in export.py",
    ),
    "is an entry in a list": (
        "The exporter moves the archived invoices → cold storage",
        "The exporter moves the archived invoices to cold storage",
    ),
    "tells of looking": (
        "Inspected the exporter of archived invoices for Europe",
        "Rewired the exporter of archived invoices for Europe",
    ),
    "is about the conversation": (
        "The exporter skips the archived invoices with feedback",
        "The exporter skips the archived invoices with refunds",
    ),
}


def title(worse, better):
    """The worse comes first, and so wins a tie."""
    return statements.best(f"{worse}. {better}.").text


@pytest.mark.parametrize("fault", PAIRS)
def test_a_sentence_loses_to_its_twin_if_it(fault):
    worse, better = PAIRS[fault]
    assert title(worse, better) == better


@pytest.mark.parametrize("sign", statements._SIGNS, ids=lambda sign: sign[0][:24])
def test_each_sign_alone_decides_one_of_the_pairs(monkeypatch, sign):
    monkeypatch.setattr(statements, "_SIGNS", [each for each in statements._SIGNS if each != sign])
    assert sum(title(worse, better) == worse for worse, better in PAIRS.values()) == 1
