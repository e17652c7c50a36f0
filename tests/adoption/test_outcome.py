from git_mem.adoption.outcome import Change, Outcome
from git_mem.model import Adoption, Ref


def test_a_branch_that_several_people_shared_is_named_once():
    why = Adoption(how="squash", evidence="content", commit="3f9c2ab" + "0" * 33)
    changes = [Change("gzip", True, (Ref.parse(number),), why) for number in ("1", "2")]

    assert str(Outcome(tuple(changes))) == "adopted 2 memories from gzip (squash 3f9c2ab)"
