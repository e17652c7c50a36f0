"""What a reconcile, or a user's `adopt`, did to lines' memories."""

from git_mem.frozen import Frozen
from git_mem.model import Adoption, Ref
from git_mem.text import count

_MOST_NAMED = 3


class Change(Frozen):
    line: str
    adopted: bool  # else withdrawn
    refs: tuple[Ref, ...]
    why: Adoption

    def as_json(self) -> dict[str, object]:
        summaries = sum(ref.is_summary for ref in self.refs)
        return {
            "branch": self.line,
            "action": "adopt" if self.adopted else "withdraw",
            "observations": len(self.refs) - summaries,
            "summaries": summaries,
            "how": self.why.how,
            "evidence": self.why.evidence,
            "commit": self.why.commit,
            "via": self.why.via,
        }


class Outcome(Frozen):
    changes: tuple[Change, ...] = ()
    moved: bool = False  # the repository had changed since the last reconcile
    unfinished: bool = False  # time ran out, and the worker should go on

    def total(self, *, adopted: bool, summaries: bool) -> int:
        total = 0
        for change in self.changes:
            if change.adopted == adopted:
                total += sum(ref.is_summary == summaries for ref in change.refs)
        return total

    def __str__(self) -> str:
        """One line, such as `adopted 12 memories from feature-x (squash 3f9c2ab)`, or nothing."""
        sentences = []
        for adopted, verb in ((True, "adopted"), (False, "withdrew")):
            chosen = [change for change in self.changes if change.adopted == adopted]
            if not chosen:
                continue
            # A branch that teammates shared is a line of its own for each of them.
            names = list(dict.fromkeys(f"{change.line} ({change.why})" for change in chosen))
            if len(names) > _MOST_NAMED:
                names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"]
            memories = count(sum(len(change.refs) for change in chosen), "memory")
            sentences.append(f"{verb} {memories} from {', '.join(names)}")
        return "; ".join(sentences)
