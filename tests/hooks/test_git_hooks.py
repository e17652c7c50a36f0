"""Git's hooks stay light, and never get in git's way."""

import re

HEAVY = {"numpy", "faiss", "onnxruntime", "tokenizers", "torch", "sentence_transformers"}
HEAVY |= {"git", "sqlite_utils", "click", "rich"}


def test_no_hook_imports_a_heavy_library(repo):
    repo.git("config", "mem.semantic", "true")
    steps = [
        "switch -qc a",
        "add a.txt",
        "commit -qm A",
        "commit -q --amend -m B",
        "switch -q main",
    ]
    steps += ["merge -q --squash a", "commit -qm Squash"]
    repo.write("a.txt", "a\n")
    launch = repo.path / ".git/git-mem-hooks/launch"
    launch.write_text(launch.read_text().replace("flag=-E", "flag=-Ximporttime"))
    said = "".join(repo.run("git", *step.split()).stderr for step in steps)
    imported = set(re.findall(r"\| +([\w.]+)$", said, re.MULTILINE))
    assert "adopted 1 memory" in said
    assert "git_mem.adoption.detect" in imported
    assert not (HEAVY | {"dataclasses", "typing"}) & imported
