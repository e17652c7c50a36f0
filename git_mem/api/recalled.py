"""What has been recalled to agents lately."""

from contextlib import suppress

from git_mem import dates
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.model import Memory, Ref
from git_mem.recall import usage
from git_mem.recall.conversation import Telling
from git_mem.recall.usage import RecallUsage
from git_mem.store import reading
from git_mem.view import View


class PastRecall(Frozen):
    memory: Memory
    telling: Telling
    opened: bool  # it has been read in full since

    def as_json(self) -> dict[str, object]:
        return {
            "at": dates.from_epoch(self.telling.at),
            "moment": self.telling.moment,
            "tokens": self.telling.tokens,
            "opened": self.opened,
        }


def last_week(view: View, of_memory: Ref | None = None) -> tuple[RecallUsage, list[PastRecall]]:
    """The totals, and each recall, newest first. Memories since forgotten are left out."""
    home = view.store.home
    if of_memory:
        told = [telling for telling in usage.tellings(home, None) if telling.ref == of_memory]
    else:
        told = usage.tellings(home, view.scope.projects)
    refs = set()
    for telling in told:
        with suppress(InputError):  # a damaged file loses only its own history
            refs.add(Ref.parse(telling.ref))
    memories = {str(memory.ref): memory for memory in view.judged(reading.get(view.store, refs))}
    found = []
    for telling in told:
        if telling.ref in memories:
            found.append(
                PastRecall(memories[telling.ref], telling, usage.was_opened(home, telling))
            )
    tokens = sum(recall.telling.tokens for recall in found)
    return RecallUsage(len(found), tokens, sum(recall.opened for recall in found)), found
