"""An agent's work reaches teammates whole, whenever the syncs fall between its turns."""

from tests.capture.agent import Agent, flush, no_worker  # noqa: F401
from tests.sync.team import sync_all


def test_a_follow_up_to_a_turn_that_was_sent_reaches_teammates(ana, ben, hub):
    agent = Agent(ana)
    agent.turn("Fix the blasted totals", "Done.")
    flush(ana)
    sync_all(ana, ben)

    agent.prompt("commit the blasted thing")
    agent.run("echo one > app.txt && git commit -qam 'Round totals once' -m 'Auditors count.'")
    agent.stop("Committed.")
    flush(ana)
    ana.git("push", "-q")
    ben.git("pull", "-q")
    sync_all(ana, ben)

    shown = [memory for memory in ben.json("log") if memory["title"] == "Round totals once"]
    assert ["Auditors count." in memory["narrative"] for memory in shown] == [True]
    assert "blasted" not in hub.history()
