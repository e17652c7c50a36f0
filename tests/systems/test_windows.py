"""What only Windows refuses, simulated one thing at a time."""

import errno
import io
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from git_mem import cli, files
from git_mem.adoption import uncommitted
from git_mem.cli import terminal
from git_mem.config import Settings
from git_mem.doctor import html_page, man_pages
from git_mem.errors import InputError, StoreError
from git_mem.git import blame, history, index, index_copy, objects, patches, spawn
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.store.database import Store
from git_mem.store.embeddings import Packed
from git_mem.vectors import flat

ROOT = Path(__file__).parents[2]


def opened(repo):
    return Repository.discover(str(repo.path))


@pytest.fixture
def read_only_files_stay(monkeypatch):
    unlink = os.unlink

    def refusing(path, **options):
        if not os.lstat(path, **options).st_mode & stat.S_IWRITE:
            raise PermissionError(errno.EACCES, "Access is denied", path)
        unlink(path, **options)

    monkeypatch.setattr(files, "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(os, "unlink", refusing)
    monkeypatch.setattr(os, "remove", refusing)


def test_uninstall_removes_the_read_only_objects_of_a_sync(hosted, read_only_files_stay):
    repo, _ = hosted
    repo.add("A note")
    repo.mem("sync", "--yes")
    assert any(file.is_file() for file in repo.path.glob(".git/git-mem-sync/**/??/*"))
    repo.mem("uninstall")
    assert not (repo.path / ".git/git-mem-sync").exists()


def test_a_store_that_cannot_be_opened_is_not_left_open(tmp_path):
    (tmp_path / "memory.db").write_bytes(b"no header " * 1000)
    with pytest.raises(StoreError, match="damaged") as kept_alive:
        Store(str(tmp_path))
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]
    assert kept_alive.value


def test_the_mark_in_the_index_lock_is_known_where_descriptors_change_line_ends(repo, monkeypatch):
    write = os.write
    monkeypatch.setattr(
        os, "write", lambda fd, data: write(fd, bytes(data).replace(b"\n", b"\r\n"))
    )
    lock = repo.path / ".git/index.lock"
    left = []
    index_copy.change(
        opened(repo), lambda copy: None, lambda: left.append(lock.read_bytes()), is_required=True
    )
    lock.write_bytes(left[0])  # as a killed process leaves it
    assert not index_copy.is_locked(opened(repo))


@pytest.fixture
def short_command_lines(monkeypatch):
    run = spawn.run

    def limited(command, *rest):
        if len(subprocess.list2cmdline(command)) > 32_767:
            raise FileNotFoundError(206, "The filename or extension is too long")
        return run(command, *rest)

    monkeypatch.setattr(spawn, "run", limited)


def test_many_long_paths_fit_gits_command_line(repo, short_command_lines):
    names = [f"{'deep ' * 20}x/{number} {'long ' * 16}.txt" for number in range(199)]
    start = repo.git("rev-parse", "HEAD")
    for name in names:
        repo.write(name, "old\n")
    repo.git("add", "-A")
    tip = repo.git("commit-tree", "-p", start, "-m", "Many", repo.git("write-tree"))
    here = opened(repo)

    assert set(objects.entries(here, tip, names)) == set(names)
    assert len(patches.between(here, [(start, tip)], names)[start, tip]) == len(names)
    assert objects.uncommitted(here, names) == set(names)
    assert set(index.under(here, names)) >= set(names)
    blobs = uncommitted.about(here, names, on_trunk=True).blobs
    assert set(blobs) == set(names) and all(blobs.values())
    assert not GitDir.around(here.root).ignores_any(names)
    assert objects.files_with(here, [*names, "old"], tip) == {"old": sorted(names)}


def test_many_commits_and_lines_fit_gits_command_line(repo, short_command_lines):
    start = repo.git("rev-parse", "HEAD")
    fork = repo.commit("long.txt", "".join(f"{number}\n" for number in range(8000)))
    tip, other = (repo.git("commit-tree", "-p", fork, "-m", name, "HEAD^{tree}") for name in "ab")
    here = opened(repo)

    assert history.merge_base(here, tip, [*[start] * 900, other]) == fork
    assert history.merge_base(here, fork, [other] * 900) == fork
    odd = range(1, 8000, 2)
    blamed = blame.lines(here, here.settings(), "long.txt", [(each, each) for each in odd])
    assert [line.number for line in blamed] == list(odd)


@pytest.mark.parametrize("has_sh", [True, False])
def test_text_is_shown_though_there_is_no_pager(has_sh, monkeypatch, capfd, tmp_path):
    monkeypatch.setattr(terminal, "_pager", lambda settings: "no-such-pager")
    if not has_sh:
        monkeypatch.setenv("PATH", str(tmp_path))
    terminal.page(Settings(""), ["A note"])
    assert capfd.readouterr().out.strip() == "A note"


@pytest.mark.posix("a git that runs without sh")
def test_an_editor_that_cannot_be_started_is_explained(monkeypatch, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="no sh"):
        terminal.run_editor("file")


class ClosedPipe(io.FileIO):
    def write(self, data):
        if os.path.samestat(os.fstat(self.fileno()), os.stat(self.name)):
            raise OSError(errno.EINVAL, "Invalid argument")
        return super().write(data)


def test_a_closed_pipe_ends_a_command_without_a_word(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.path)
    with ClosedPipe(repo.path / "pipe", "w") as pipe, monkeypatch.context() as windows:
        windows.setattr(cli, "_IS_WINDOWS", True)
        windows.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(pipe), "utf-8"))
        assert cli.run(["log", "--json"]) == 141
    assert capsys.readouterr().err == ""


def test_an_index_opens_from_a_path_with_an_accent(tmp_path, monkeypatch):
    file = tmp_path / "josé.faiss"
    file.write_bytes(flat.serialise(flat.build(Packed([7], np.ones(4, "<f2").tobytes()))))
    monkeypatch.setattr(flat, "_OPENS_ONLY_ASCII", True)
    read_index = flat.faiss.read_index

    def in_the_code_page(source, *flags):
        is_path = isinstance(source, str)
        return read_index(source.encode().decode("cp1252") if is_path else source, *flags)

    monkeypatch.setattr(flat.faiss, "read_index", in_the_code_page)
    assert flat.mapped(str(file)).ntotal == 1
    assert flat.mapped(str(tmp_path / "gône")) is None


def test_a_worktree_is_removed_from_a_shell_that_is_inside_it(repo, monkeypatch):
    path = Path(repo.mem("worktree", "add", "cart").splitlines()[-1])
    run, rmdir = spawn.run, os.rmdir

    def stopping_half_way(command, *rest):
        done = run(command, *rest)
        if command[3:5] != ["worktree", "remove"]:
            return done
        assert os.getcwd() == str(repo.path)
        path.mkdir()
        (path / "app.txt").touch()
        return spawn.Finished(255, b"", b"error: failed to delete 'cart': Permission denied")

    def refusing(folder, **options):
        if os.fspath(folder) == str(path):
            raise PermissionError(errno.EACCES, "It is being used by another process")
        rmdir(folder, **options)

    monkeypatch.setattr(spawn, "run", stopping_half_way)
    monkeypatch.setattr(os, "rmdir", refusing)
    type(repo)(path).mem("worktree", "remove", "cart", "--force")

    assert list(path.iterdir()) == []
    assert repo.git("branch", "--list", "worktree-cart") == ""
    repo.mem("worktree", "add", "cart")
    assert (path / "app.txt").exists()


def test_doctor_gives_git_the_page_that_it_looks_for_as_html(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(man_pages, "shipped", lambda: [ROOT / "man/git-mem.1"])
    monkeypatch.setattr(html_page, "_USUAL_FORMAT", "html")
    repo.git("config", "help.htmlPath", tmp_path / "doc")
    before = repo.json("doctor")[-1]
    assert before["status"] == "warning" and "man" not in before["remedy"].split()

    assert repo.json("doctor", "--fix")[-1]["fixed"]

    repo.git("config", "browser.cat.cmd", "cat")
    shown = repo.git("-c", "help.format=html", "-c", "web.browser=cat", "mem", "--help")
    assert "<h2>COMMANDS</h2>" in shown and "<b>git mem init --agent</b>" in shown
