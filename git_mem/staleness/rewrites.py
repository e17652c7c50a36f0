"""Which files have been largely rewritten, and by which commit."""

from collections.abc import Sequence

from git_mem.model import Ref
from git_mem.staleness.file_history import Trace
from git_mem.staleness.sampling import Sampler


def among(sampler: Sampler, traces: Sequence[Trace], spare_bytes: int) -> list[Trace]:
    """Those whose file keeps little of its baseline.

    One file that survives keeps a memory fresh, so each memory's files are read smallest first,
    until one does. Those that cannot change the answer yet share `spare_bytes`.
    """
    changed = [trace for trace in traces if trace.is_edited]
    blobs = {trace.current for trace in changed} | {trace.baseline for trace in changed}
    sampler.prepare(blobs)
    changed.sort(key=lambda trace: sampler.size(trace.baseline) + sampler.size(trace.current))
    if sampler.unread_bytes(_pairs(changed)) <= spare_bytes:
        return _rewritten(sampler, changed)

    found: list[Trace] = []
    spare: list[Trace] = []
    while changed:
        smallest: dict[Ref, Trace] = {}
        for trace in changed:
            smallest.setdefault(trace.file.ref, trace)
        rewritten = _rewritten(sampler, list(smallest.values()))
        found += rewritten
        undecided = {trace.file.ref for trace in rewritten}
        rest = [trace for trace in changed if trace is not smallest[trace.file.ref]]
        changed = [trace for trace in rest if trace.file.ref in undecided]
        spare += [trace for trace in rest if trace.file.ref not in undecided]
    with sampler.reading_at_most(spare_bytes):
        return found + _rewritten(sampler, spare)


def culprits(sampler: Sampler, traces: Sequence[Trace]) -> list[int | None]:
    """For each rewritten file, the index of the version that first kept little of the baseline.

    None if that came before these versions, or if one of them could not be read. The versions are
    bisected, all files in step, so that git is started once a round.
    """
    bounds = {number: (0, len(trace.versions) - 1) for number, trace in enumerate(traces)}
    found: list[int | None] = [None] * len(traces)
    while bounds:
        asked = {}
        for number, (low, high) in bounds.items():
            trace = traces[number]
            asked[number] = (trace.baseline, trace.versions[(low + high) // 2].blob)
        answers = sampler.compare(asked.values())
        for number, pair in asked.items():
            low, high = bounds.pop(number)
            middle = (low + high) // 2
            if pair not in answers:
                continue
            if answers[pair]:
                high = middle
            else:
                low = middle + 1
            if low < high:
                bounds[number] = (low, high)
            elif high > 0:
                found[number] = high
    return found


def _rewritten(sampler: Sampler, traces: Sequence[Trace]) -> list[Trace]:
    answers = sampler.compare(_pairs(traces))
    return [trace for trace in traces if answers.get((trace.baseline, trace.current))]


def _pairs(traces: Sequence[Trace]) -> list[tuple[str, str]]:
    return [(trace.baseline, trace.current) for trace in traces]
