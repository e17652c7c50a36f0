"""Making a memory's ties, from the versions of its files. Pure."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from git_mem.frozen import replace
from git_mem.model import COMMIT, FOREIGN, TURN, Memory
from git_mem.staleness import lines
from git_mem.staleness.checkout import is_inside
from git_mem.staleness.lines import ABSENT, OPAQUE, Text
from git_mem.store.ties import FILE, NAME, READ, REMOVED, WROTE, Mark, Tie, TieRecord

MOST_FILES = 12
_MOST_READ = 40
_MOST_LINES = 32
_SHORT = 4
_MOST_NAMES = 20
_MOST_PLACES_OF_A_NAME = 3
_PATH = r"[\w./@-]+"
# Whoever changes one of these has checked the memory against its files. A title may be a typo.
SUBSTANCE = frozenset(("narrative", "facts", "files_read", "files_modified"))


def vouched_at(memory: Memory) -> str:
    """When someone last corrected its substance; empty if it says what it first did."""
    if SUBSTANCE.isdisjoint(memory.edited_fields):
        return ""
    return max(each.at for each in memory.history if not SUBSTANCE.isdisjoint(each.fields))


def made_at(memory: Memory) -> int:
    return int(datetime.fromisoformat(vouched_at(memory) or memory.created_at).timestamp())


def basis(memory: Memory) -> str:
    """It changes when the memory's ties must be made again, as after `commit --amend`."""
    if vouched_at(memory):
        return [each.uid for each in memory.history if not SUBSTANCE.isdisjoint(each.fields)][-1]
    return (memory.commit or "") if memory.kind == COMMIT else ""


def is_an_agents(memory: Memory) -> bool:
    """Whether it is an agent's finding or account of its work, which nobody has vouched for."""
    return memory.kind in (TURN, FOREIGN) and not vouched_at(memory)


def is_on_trunk(memory: Memory) -> bool:
    return memory.line_id is None or memory.merged_into_project is not None


def landing(memory: Memory) -> str:
    return (memory.adoption and memory.adoption.commit) or ""


def lacks_files(memory: Memory, record: TieRecord) -> bool:
    """Whether it has nothing finer than whole files to go by, and those are still to be sampled."""
    is_coarse = all(tie.kind in (NAME, FILE) for tie in record.ties)
    is_due = is_on_trunk(memory) and record.landing != landing(memory)
    return is_coarse and is_due and bool(memory.files)


def own_files(memory: Memory) -> list[str]:
    """Those that it changed or is about. A finding's are those that it read."""
    if is_an_agents(memory) and not memory.files_modified:
        return list(filter(is_inside, memory.files_read))[:_MOST_READ]
    return list(filter(is_inside, memory.files_modified or memory.files_read))[:MOST_FILES]


def named_files(memory: Memory, root: str) -> list[str]:
    """What may be the files of a finding that opened none, as when it read a diff or a search."""
    is_a_finding = memory.kind == TURN and memory.type == "discovery" and is_an_agents(memory)
    if memory.files or not (is_a_finding and memory.concepts):  # talk has no concepts
        return []
    words = re.findall(_PATH, memory.narrative.replace(f"{root}/", ""))
    paths = dict.fromkeys(word.removeprefix("./").rstrip(".") for word in words)
    return [path for path in paths if "." in path and is_inside(path)][:_MOST_READ]


def cited(memory: Memory) -> list[str]:
    """A captured turn's facts quote commands, and lines that it replaced."""
    prose = memory.narrative if memory.kind == TURN else memory.body
    return lines.names_in(f"{memory.title}\n{prose}")[:_MOST_NAMES]


def to_lines(changes: Mapping[str, Sequence[Text]]) -> list[Tie]:
    """For work that changed each of these files from one version to another.

    What it only moved or laid out anew is not its own. Work that wrote nothing is known by what it
    removed.
    """
    readable = {path: pair for path, pair in changes.items() if OPAQUE not in pair}
    for kind, side in ((WROTE, 1), (REMOVED, 0)):
        others = [pair[1 - side] for pair in readable.values()]
        ties = []
        for path, pair in readable.items():
            # Another file may have a common line by chance, unless this one has come or gone.
            besides = others if ABSENT in pair or kind == REMOVED else [pair[1 - side]]
            marks = pair[side].marks(_MOST_LINES, besides)
            ties.append(Tie(kind, (path,), tuple(marks), pair[0].version))
        if sampled(ties):
            return sampled(ties)
    return []


def sampled(ties: Sequence[Tie]) -> list[Tie]:
    """With a fair sample of all their lines."""
    every: list[Mark] = []
    for tie in ties:
        every += tie.marks
    chosen = set(sorted(every)[:_MOST_LINES])
    return keeping(ties, [chosen] * len(ties))


def keeping(ties: Sequence[Tie], marks: Iterable[Collection[Mark]]) -> list[Tie]:
    """Each with only those marks, and none that is left with no mark."""
    kept = []
    for tie, wanted in zip(ties, marks, strict=True):
        kept.append(replace(tie, marks=tuple(mark for mark in tie.marks if mark in wanted)))
    return [tie for tie in kept if tie.marks]


def to_versions(texts: Mapping[str, Text]) -> list[Tie]:
    return [Tie(READ, (path,), (), text.version) for path, text in texts.items() if text.content]


def to_names(names: Iterable[str], texts: Mapping[str, Text]) -> list[Tie]:
    ties = []
    for name in names:
        paths = [path for path, text in texts.items() if text.has_name(name)]
        if paths:
            ties.append(to_name(name, paths))
    return ties


def to_name(name: str, paths: Sequence[str]) -> Tie:
    return Tie(NAME, tuple(paths[:_MOST_PLACES_OF_A_NAME]), (lines.mark_of(name.encode()),))


def to_files(texts: Mapping[str, Text]) -> list[Tie]:
    """None if one of them did not exist, since nothing can then show that all have gone."""
    if ABSENT in texts.values():
        return []
    return [Tie(FILE, (path,), tuple(text.marks(_MOST_LINES))) for path, text in texts.items()]


def names_by_mark(memory: Memory) -> dict[Mark, str]:
    return {lines.mark_of(name.encode()): name for name in cited(memory)}


def name_of(tie: Tie, memory: Memory) -> str:
    """A tie has only its digest. It is empty if the memory no longer cites the name."""
    return names_by_mark(memory).get(tie.marks[0], "") if tie.kind == NAME else ""


def kept(tie: Tie, marks: Collection[Mark], texts: Sequence[Text]) -> set[Mark]:
    """Those of the tie's `marks` that hold in these versions of its files."""
    if OPAQUE in texts:
        return set(marks)
    missing = set(marks)
    for text in texts:
        found = text.having(missing)
        if tie.kind == FILE:  # a whole file's shortest lines would be found within any other's
            found = {mark for mark in found if mark[1] >= _SHORT or text.has_line(mark)}
        missing -= found
    return missing if tie.kind == REMOVED else set(marks) - missing
