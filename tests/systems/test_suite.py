"""The tests themselves must start on Windows, and the workflow that runs them there be sound."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import sandbox

ROOT = Path(__file__).parents[2]
# One that needs a store and real hooks, one that needs a terminal, and one that is marked.
SAMPLE = "edited_squash_is_adopted_when or colour_and_paging or bare_date_is_that_whole"


@pytest.mark.slow
@pytest.mark.posix("something to take away")
def test_every_test_is_collected_and_some_are_run_without_posix(tmp_path):
    options = ["-q", "-rs", "-p", "no:cacheprovider", "-p", "tests.systems.without_posix"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--basetemp", tmp_path / "inner", "-k", SAMPLE],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 passed, 2 skipped" in done.stdout
    assert done.stdout.count("needs POSIX: ") == 2


def test_on_windows_a_test_keeps_the_system_and_loses_the_users_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "IS_POSIX", False)
    for name in ("SYSTEMROOT", "PATHEXT", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, "theirs")
    (tmp_path / "test").mkdir()

    sealed = sandbox.sealed_environment(tmp_path / "test")

    assert sealed["SYSTEMROOT"] == sealed["PATHEXT"] == "theirs"
    assert sealed["USERPROFILE"] == sealed["APPDATA"] == sealed["HOME"] != os.environ["HOME"]


@pytest.mark.full
def test_actionlint_passes_the_workflow():
    program = ROOT / ".tools/actionlint/bin/actionlint"
    assert program.exists(), f"{program} is missing; run make test-all"
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    assert workflows
    done = subprocess.run([program, *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
