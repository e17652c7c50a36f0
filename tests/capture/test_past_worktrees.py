"""An imported conversation keeps the branch of the worktree that it was held in."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tests.capture import talk
from tests.capture.agent import memories, titles
from tests.sandbox import Repo

ASKED, SAID = "Move the cart cache to Redis", "The cart is now cached in Redis, for speed."


def dated(records):
    times = (f"2026-03-01T10:00:{second:02}Z" for second in range(60))
    return [{"timestamp": time, **record} for time, record in zip(times, records, strict=False)]


def claude(folder, branch):
    records = [talk.user(ASKED), *talk.edit(Repo(folder)), talk.said(SAID)]
    return dated(
        [{"sessionId": "t", "cwd": str(folder), "gitBranch": branch, **r} for r in records]
    )


def codex(folder, branch, changed=None):
    changes = {f"{changed or folder}/app.txt": {"type": "update", "unified_diff": "-1\n+one"}}
    meta = {"id": "c", "cwd": str(folder), "git": branch and {"branch": branch}}
    return dated(
        [
            {"type": "session_meta", "payload": meta},
            talk.notice("user_message", message=ASKED),
            talk.notice("item_completed", item={"type": "FileChange", "changes": changes}),
            talk.notice("task_complete", last_agent_message=SAID),
        ]
    )


def gemini(folder, branch):
    header = {"sessionId": "g", "projectHash": hashlib.sha256(bytes(folder)).hexdigest()}
    given = {"file_path": "app.txt", "old_string": "1", "new_string": "one"}
    call = {"id": "c", "name": "replace", "status": "success", "args": given}
    turn = [
        {"id": "1", "type": "user", "content": ASKED},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "3", "type": "gemini", "content": SAID},
    ]
    return [header, *dated(turn)]


def load(repo, records, project_root=None):
    file = Path.home() / "tmp/x/chats/session-1.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    if project_root:
        (file.parent.parent / ".project_root").write_text(str(project_root))
    repo.mem("import", "--from", "transcripts", file)
    return [(m.project, m.files_modified) for m in memories(repo, unmerged=True)]


def worktree(repo, place, branch):
    folder = (repo.path / place).resolve()
    repo.git("worktree", "add", "-q", "-b", branch, folder)
    Repo(folder).commit("redis.py")
    return folder


@pytest.mark.parametrize("client", [claude, codex, gemini])
@pytest.mark.parametrize("named", ["redis", "main", None], ids=["right", "wrong", "none"])
def test_in_a_worktree_that_is_still_there_whatever_the_transcript_names(repo, client, named):
    folder = worktree(repo, "../elsewhere", "redis")
    assert load(repo, client(folder, named)) == [("shop/redis", ("app.txt",))]
    assert titles(repo) == []


@pytest.mark.parametrize("client", [claude, codex, gemini])
@pytest.mark.parametrize(
    ("place", "branch"),
    [
        (".gemini/worktrees/redis", "worktree-redis"),
        (".worktrees/redis", "try/redis"),
        ("../shop-redis", "redis"),
    ],
)
def test_in_a_worktree_that_was_removed(repo, client, place, branch):
    folder = worktree(repo, place, branch)
    repo.git("worktree", "remove", folder)
    assert load(repo, client(folder, branch), folder) == [(f"shop/{branch}", ("app.txt",))]


def test_in_a_worktree_whose_folder_was_only_deleted(repo):
    folder = worktree(repo, "../far/away", "redis")
    shutil.rmtree(folder)
    assert load(repo, gemini(folder, None)) == [("shop/redis", ("app.txt",))]


@pytest.mark.parametrize(("place", "project"), [("wt/spike", "shop/spike"), ("docs", "shop")])
def test_a_lost_folder_is_the_trunks_only_if_the_project_had_it(repo, place, project):
    repo.commit("docs/index.md")
    repo.git("rm", "-qr", "docs")
    folder = repo.path / place
    assert [name for name, _ in load(repo, gemini(folder, None), folder)] == [project]


@pytest.mark.parametrize("branch", ["main", "redis"])
def test_a_lost_repository_beside_this_one_is_no_worktree_of_it(repo, branch):
    repo.git("branch", "redis")
    assert load(repo, claude(repo.path.parent / "blog", branch)) == []


@pytest.mark.parametrize("is_removed", [False, True])
def test_work_on_a_worktree_from_the_main_one(repo, is_removed):
    folder = worktree(repo, "../redis", "redis")
    if is_removed:
        repo.git("worktree", "remove", folder)
    assert load(repo, codex(repo.path, "main", folder)) == [("shop/redis", ("app.txt",))]


def test_codex_names_only_the_branch_that_it_began_on(repo):
    repo.git("switch", "-qc", "redis", env={"GIT_COMMITTER_DATE": "2026-03-01T10:00:02Z"})
    repo.commit("redis.py")
    assert load(repo, codex(repo.path, "main")) == [("shop/redis", ("app.txt",))]
