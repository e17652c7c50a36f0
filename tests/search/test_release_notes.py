"""The sets that the ranking is measured on must not give their answers away."""

import json

import pytest

from benchmarks import release_notes

MARKDOWN = """# 1.0

- Fixed `cart.total()` for empty
  carts. It crashed. Thanks, [Ana](https://example.com/ana). [#12](https://example.com/issues/12)
- No commit cites this one. (#99)
"""
RST = """1.0
===

- `#12 <https://example.com/issues/12>`_: Fixed :func:`cart.total` for empty carts -- by :user:`ana`

- No commit cites this one. (:issue:`99`)
"""


@pytest.mark.parametrize("notes", [MARKDOWN, RST], ids=["markdown", "rst"])
def test_a_note_is_paired_with_the_commits_that_cite_its_number(repo, tmp_path, notes):
    repo.write("changes/12.bugfix.rst", "Fixed")
    fix = repo.commit("cart.py", message="Sum nothing, closes #12 (#13)\n\nCo-authored-by: Ana")
    repo.commit("tax.py", message="Round the tax, refs #120")
    release = repo.commit("NOTES", notes, message="Release, refs #12, #99")
    release_notes.write(repo.path, "HEAD", "NOTES", tmp_path / "set")
    documents, queries = (
        [json.loads(row) for row in (tmp_path / "set" / name).read_text().splitlines()]
        for name in ("documents.jsonl", "queries.jsonl")
    )
    assert queries == [{"query": "Fixed cart.total for empty carts", "relevant": [fix[:10]]}]
    by_key = {document["key"]: document for document in documents}
    said = [by_key[fix[:10]][name] for name in ("title", "narrative", "files_modified")]
    assert said == ["Sum nothing", "", ["cart.py"]]
    assert release[:10] not in by_key
