import pytest

from tests.capture.real_client import call, converse
from tests.pull_request.authors import checks
from tests.sandbox import Repo

pytestmark = pytest.mark.full


def test_what_claude_code_saw_pass_is_tied_to_the_code_that_it_committed(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.commit("Makefile", "check:\n\t@test -f writer.txt\n")
    repo.init("--agent=claude")
    repo.git("switch", "-qc", "export")
    calls = [
        call("Write", file_path=str(repo.path / "writer.txt"), content="streams"),
        call("Bash", command="make check"),
        call("Bash", command="git add writer.txt && git commit -qm 'Stream the export'"),
    ]

    converse(repo, "Make the export stream", calls, "The export now streams.")

    assert checks(repo) == {"make check": "passed"}
    repo.commit("writer.txt")
    assert checks(repo) == {"make check": "passed_earlier"}
