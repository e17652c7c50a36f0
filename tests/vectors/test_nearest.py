import pytest

from git_mem.vectors import indexing


@pytest.mark.parametrize("title", ["Carts expire", "Refunds fail"], ids=["in a file", "loose"])
def test_a_damaged_vector_leaves_keyword_search_and_names_the_remedy(library, title):
    library.add("Invoices are PDFs")
    refs = {"Carts expire": library.add("Carts expire")}
    library.index()
    refs["Refunds fail"] = library.add("Refunds fail")
    library.index()
    cut_short = "UPDATE embeddings SET vectors = substr(vectors, 1, 101) WHERE ref = ?"
    library.store.run(cut_short, [refs[title].key])

    results = library.search(title)
    assert [memory.title for memory in results.memories] == [title]
    assert results.mode == "keyword" and "git mem index --rebuild" in results.note

    indexing.rebuild(library.store, library.settings)
    assert library.search(title).mode == "hybrid"
