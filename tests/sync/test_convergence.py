import random

import pytest

from git_mem.sync.result import SyncCounts
from tests.sync.team import Mate, sync_all

pytestmark = pytest.mark.slow

ACTIONS = {
    "add": 5,
    "forget": 2,
    "archive": 2,
    "restore": 2,
    "supersede": 2,
    "edit": 4,
    "sync": 6,
    "pull": 1,
    "rewrite": 1,
    "lose a ref": 1,
}


def picture(mate, disputed):
    """Less what someone forgot who had not written it, since they alone no longer have that."""
    memories = mate.memories()
    titles = {memory.id: memory.title for memory in memories if memory.title not in disputed}
    return sorted(
        (m.title, m.uid, m.author, m.body, m.concepts, m.archived_at, titles.get(m.superseded_by))
        for m in memories
        if m.id in titles
    )


def play(hub, seed, steps):
    chance = random.Random(seed)
    team = [Mate.join(hub, name) for name in ("ana", "ben", "cy")]
    living, disputed = set(), set()
    for step in range(steps):
        mate, title = chance.choice(team), f"note {step}"
        (action,) = chance.choices(list(ACTIONS), list(ACTIONS.values()))
        known = sorted(memory.title for memory in mate.memories())
        if action in ("sync", "pull", "rewrite"):
            assert not mate.sync(pull_only=action == "pull", rewrite=action == "rewrite").skipped
        elif action == "lose a ref":
            hub.git("update-ref", "-d", mate.ref)
        elif action in ("add", "supersede") or not known:
            mate.note(title, supersedes=chance.sample(known, action == "supersede" and bool(known)))
            living.add(title)
        elif action == "edit":
            field = chance.choice(["narrative", "concepts"])
            mate.edit(chance.choice(known[:2]), **{field: f"edit {step}"})
        elif action == "forget":
            title = chance.choice(known)
            if mate.memory(title).received_from:
                disputed.add(title)
            else:
                living.discard(title)
            mate.forget(title)
        else:
            mate.archive(chance.choice(known[:3]), undo=action == "restore")
    return team, living, disputed


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(1, 25), *(pytest.param(n, 70, marks=pytest.mark.full) for n in range(1, 12))],
)
def test_three_clones_converge_after_random_changes_and_syncs(hub, seed, steps):
    team, living, disputed = play(hub, seed, steps)
    sync_all(*team, *team)
    team.append(Mate.join(hub, "newcomer"))

    assert [mate.sync().sent for mate in team] == [SyncCounts()] * 4
    pictures = [picture(mate, disputed) for mate in team]
    assert pictures == [pictures[0]] * 4
    assert [row[0] for row in pictures[0]] == sorted(living - disputed)
    written = {m.title for mate in team for m in mate.memories() if not m.received_from}
    assert written == living
