import pytest

from tests.capture.agent import flush
from tests.recall.conftest import Listener


@pytest.mark.slow
def test_like_work_on_other_files_does_not_crowd_out_the_commit_behind_an_edit(shop):
    for number in range(7):
        message = f"Cap uploads for due{number}\n\nThe gateway drops what is larger."
        shop.commit(f"module{number}.py", "limit = 1\n", message)
    for number in range(7):
        agent = Listener(shop, f"talk-{number}")
        agent.prompt(f"Fix the ledger{number} of broker{number}")
        told = agent.replace("limit", "bound", f"module{number}.py")
        assert f"Cap uploads for due{number}" in told
        shop.git("commit", "-qam", f"Rename the limit in commit{number}")
        agent.stop(f"Fixed the overflow in turn{number}.")
        flush(shop)
