import numpy as np

from git_mem.store.embeddings import Packed
from git_mem.vectors import flat


def test_a_scan_of_several_indexes_gives_what_comparing_every_vector_would():
    random = np.random.default_rng(1)
    query = random.normal(size=16).astype(np.float32) / 4
    # Memory 0 has many chunks, all of them near the query.
    refs = np.repeat(np.arange(300), [200, *random.integers(1, 4, 299)])
    vectors = (random.normal(size=(len(refs), 16)) / 8 + np.outer(refs == 0, query)).astype("<f2")
    parts = [refs // 100 == part for part in range(3)]
    indexes = [flat.build(Packed(refs[part].tolist(), vectors[part].tobytes())) for part in parts]
    eligible = np.arange(0, 300, 3)

    by_score = dict.fromkeys(refs[np.argsort(-(vectors @ query))].tolist())
    expected = [ref for ref in by_score if ref in eligible]
    for wanted in (1, 10, 500):
        assert flat.Scan(query, eligible).nearest(indexes, wanted) == expected[:wanted]
