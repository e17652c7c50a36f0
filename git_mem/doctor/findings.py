"""What a check finds."""

from collections.abc import Callable

from git_mem.frozen import Frozen

OK, WARNING, FAILURE, SKIPPED = "ok", "warning", "failure", "skipped"
FIX = "run `git mem doctor --fix`"

Repair = Callable[[], object]


class Finding(Frozen):
    status: str
    message: str
    remedy: str | None = None
    repair: Repair | None = None  # only if it loses nothing, and needs nobody's consent
    check: str = ""
    fixed: bool = False

    def as_json(self) -> dict[str, object]:
        return {
            "check": self.check,
            "status": self.status,
            "message": self.message,
            "remedy": self.remedy,
            "fixable": self.repair is not None,
            "fixed": self.fixed,
        }


def explained(status: str, sentence: str, repair: Repair | None = None) -> Finding:
    """Lays out a sentence of the usual form, `cause; remedy`. Its words decide nothing."""
    cause, _, remedy = sentence.partition("; ")
    if repair:
        return Finding(status, cause, remedy or FIX, repair)
    return Finding(status, cause, remedy or None)
