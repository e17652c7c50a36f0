"""What git mem costs besides time: memory, processes, writes, and the pace of embedding."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import psutil

from benchmarks import speed
from benchmarks.scratch import Scratch
from git_mem.store import reading
from git_mem.store.database import Store
from git_mem.vectors import chunks, encoders
from git_mem.vectors.models import EmbeddingModel

_BATCH = 32
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def embedding_pace(repo: Scratch) -> float:
    """`git mem index` on a store with no vectors, against the runtime alone on the same texts."""
    repo.git("config", "mem.semantic", "true")
    whole = speed.seconds(lambda: repo.git("mem", "index"))
    memories = reading.everything(Store(str(repo.store)), None)
    tokenizer = encoders.default_tokenizer(EmbeddingModel())
    session = encoders.default_session(EmbeddingModel(), bulk=True)
    rows = sorted(
        (tokenizer.encode(t).ids for memory in memories for t in chunks.of(memory)), key=len
    )
    batches = []
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        ids = np.array([[*row, *[0] * (len(batch[-1]) - len(row))] for row in batch], np.int64)
        batches.append(
            {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        )
    return speed.seconds(lambda: [session.run(None, inputs) and None for inputs in batches]) / whole


def cold_search_megabytes(repo: Scratch) -> float:
    command = [sys.executable, "-c", _PEAK, "git", "mem", "search", speed.QUERY]
    peak = int(subprocess.check_output(command, cwd=repo.path, env=repo.env))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def share_rewritten_by_one_memory(repo: Scratch) -> float:
    """Of the vector index's bytes."""
    repo.git("mem", "index")
    started = time.time()
    repo.git("mem", "add", "One more memory")
    repo.git("mem", "index")
    files = [file.stat() for file in repo.store.rglob("*.faiss")]
    return sum(f.st_size for f in files if f.st_mtime >= started) / sum(f.st_size for f in files)


def idle_processes(repo: Scratch) -> int:
    time.sleep(2)
    return sum(process.info["cwd"] == str(repo.store) for process in psutil.process_iter(["cwd"]))


def slowest_add_during(repo: Scratch, work: Callable[[], object]) -> float:
    """In seconds, of notes that are added every half second."""
    waits = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        while not running.done():
            waits.append(
                speed.seconds(lambda: repo.git("mem", "add", f"Added at {time.time_ns()}"))
            )
            wait([running], timeout=0.5)
        running.result()
    return max(waits)
