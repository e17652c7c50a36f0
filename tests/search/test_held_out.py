"""A figure is held out only if the project has no say in its own weights."""

from benchmarks import held_out

TITLE = "Words in the title"


class Project:
    """It scores 0.5, and `gain` more when a title's words count twice."""

    answers = ()

    def __init__(self, name, gain):
        self.name, self.gain = name, gain

    def mrr(self, weights, mode="hybrid"):
        return 0.5 + self.gain * (weights[TITLE] == 2)

    estimate = mrr


def test_a_project_is_measured_with_the_weights_that_suit_the_others(capsys):
    held_out.report([Project("gains", 0.3), Project("loses", -0.1)])
    printed = capsys.readouterr().out
    assert "| gains | 0 | 0.500 |" in printed
    assert "| loses | 0 | 0.400 |" in printed
    assert f"| {TITLE} | -0.050 | 0 of 2 | 2 |" in printed
