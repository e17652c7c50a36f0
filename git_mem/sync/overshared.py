"""Finding what a ref holds that would not be sent today."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import parse_draft
from git_mem.frozen import replace
from git_mem.git.object_cache import ObjectCache
from git_mem.model import TURN, Memory
from git_mem.store import reading, registers
from git_mem.sync import record_format, ref_format, rule
from git_mem.sync.audience import Audience, SyncVerdict
from git_mem.sync.record_format import MemoryRecord
from git_mem.sync.result import Staying
from git_mem.sync.rule import Reason

CREDENTIAL = Reason("credential", "it may hold a credential")
IN_PART = Reason("in-part", "only its title, closing message and committed files may go")

# A note or a commit that went was on the remote's trunk then, whatever has become of that.
_SINCE_IT_WENT = (rule.UNLANDED, rule.DROPPED, rule.UNPUSHED)


def in_ref(audience: Audience, cache: ObjectCache, tip: str) -> dict[str, Staying]:
    """By the uid that the ref has it under."""
    store, project = audience.workspace.store, audience.workspace.project
    found = {}
    for lines in ref_format.batches(cache, tip):
        texts = list(_texts(lines))
        uids = registers.own_uids(store, project, (text.uid for text in texts))
        memories = {memory.uid: memory for memory in reading.with_uids(store, uids.values())}
        verdicts = audience.judge(list(memories.values()))
        withheld = registers.of(store, project, memories)
        for text in texts:
            memory = memories.get(uids[text.uid])
            if memory is None:
                continue
            reason = _objection(audience, memory, text, verdicts[memory.uid])
            if memory.received_from and (memory.uid, record_format.WITHHELD) in withheld:
                reason = rule.WITHHELD
            if reason:
                found[text.uid] = Staying(memory, reason)
    return found


def _objection(
    audience: Audience, memory: Memory, text: MemoryRecord, verdict: SyncVerdict
) -> Reason | None:
    if not audience.gate.passes(memory, text):
        return CREDENTIAL
    is_captured = memory.kind == TURN
    if verdict.reason:
        return verdict.reason if is_captured or verdict.reason not in _SINCE_IT_WENT else None
    there, today = text.draft, verdict.shared
    has_more = there.body != today.body or not set(there.files) <= set(today.files)
    return IN_PART if is_captured and (has_more or there.title != today.title) else None


def _texts(lines: Sequence[ref_format.RawRecord]) -> Iterator[MemoryRecord]:
    for line in lines:
        with suppress(InputError):
            record = record_format.decode(line.content)
            if isinstance(record, MemoryRecord):
                # As it stands there: decoding has redacted it by today's rules.
                raw = parse_draft(Fields(json.loads(line.content)))
                raw = replace(raw, uid=record.uid)
                yield replace(record, draft=raw, edition=record_format.edition(raw))
