"""Finding out which writers' refs have moved, and downloading them. The store is only read."""

from collections.abc import Callable, Mapping, Sequence

from git_mem import __version__
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.git.object_cache import TreeEntry
from git_mem.git.transport import Remote, RemoteError, SilentRemoteError
from git_mem.store.remote_state import WriterRef
from git_mem.sync import ref_format
from git_mem.sync.result import Skipped


class RefUpdate(Frozen):
    ref: str
    tip: str
    files: Sequence[TreeEntry]  # those not read yet


class Fetched(Frozen):
    updates: list[RefUpdate]
    lost: list[WriterRef]  # deleted, rewritten or made invalid since they were read
    skipped: list[Skipped]
    invalid: set[str]  # refs that arrived, and cannot be a writer's
    strangers: set[str]  # other projects' refs


def fetch(
    remote: Remote,
    listed: Mapping[str, str],
    writer_refs: Mapping[str, WriterRef],
    needed: Sequence[str],
    find_strangers: Callable[[Mapping[str, str]], set[str]],
) -> Fetched:
    """Fetch the refs that have moved, and those of `needed` that the cache lacks."""
    fetched = Fetched(updates=[], lost=[], skipped=[], invalid=set(), strangers=set())
    read = {}
    for ref, writer_ref in writer_refs.items():
        if writer_ref.tip is not None and ref not in listed:
            fetched.lost.append(writer_ref)
        # What an earlier release had to skip, this one may understand.
        if writer_ref.tip and writer_ref.skipped_by in (None, __version__):
            read[ref] = writer_ref.tip
    tips = {}
    for ref, tip in sorted(listed.items()):
        objection = ref_format.objection_to(ref)
        if objection:
            fetched.skipped.append(Skipped(ref, None, objection))
        elif read.get(ref) != tip or ref in needed:
            tips[ref] = tip
    failed = _download_missing(remote, tips, read)
    listings = _listings(remote, fetched, tips, failed)
    fetched.strangers.update(find_strangers({ref: tips[ref] for ref in listings}))
    for ref, tip in tips.items():
        if ref not in failed and ref not in fetched.strangers and read.get(ref) != tip:
            update = RefUpdate(ref, tip, listings.get(ref, ()))
            _unpack(remote, fetched, update, writer_refs.get(ref), read.get(ref))
    return fetched


def _listings(
    remote: Remote, fetched: Fetched, tips: Mapping[str, str], failed: Mapping[str, str]
) -> dict[str, list[TreeEntry]]:
    """The files of each ref that arrived and can be a writer's. The others are noted as skipped."""
    listings = {}
    headers = ref_format.headers(remote.cache, [tips[ref] for ref in tips if ref not in failed])
    for ref, tip in tips.items():
        if ref in failed:
            fetched.skipped.append(Skipped(ref, None, failed[ref]))
            continue
        try:
            listings[ref] = ref_format.listing(remote.cache, tip, headers)
        except InputError as error:
            fetched.skipped.append(Skipped(ref, None, str(error)))
            fetched.invalid.add(ref)
    return listings


def _download_missing(
    remote: Remote, tips: Mapping[str, str], read: Mapping[str, str]
) -> dict[str, str]:
    """Returns the reason for each ref whose tip the cache still lacks."""
    earlier_tips = [read[ref] for ref in tips if ref in read]
    cached = remote.cache.holds([*tips.values(), *earlier_tips])
    missing = {}
    for ref, tip in tips.items():
        if tip not in cached:
            missing[ref] = read[ref] if read.get(ref) in cached else None
    errors = _download(remote, missing)
    arrived = remote.cache.holds(tips[ref] for ref in missing)
    moved = "it was rewritten just now; the next sync will read it"
    return {ref: errors.get(ref, moved) for ref in missing if tips[ref] not in arrived}


def _download(remote: Remote, refs: Mapping[str, str | None]) -> dict[str, str]:
    """Returns why each ref that could not be fetched could not."""
    try:
        remote.fetch(refs)
    except SilentRemoteError:
        raise
    except RemoteError as error:
        if len(refs) == 1:
            remote.refs("HEAD")  # raises if it is the connection, and not the ref, that failed
            return dict.fromkeys(refs, str(error))
        pairs = list(refs.items())
        middle = len(pairs) // 2
        return _download(remote, dict(pairs[:middle])) | _download(remote, dict(pairs[middle:]))
    return {}


def _unpack(
    remote: Remote,
    fetched: Fetched,
    whole: RefUpdate,
    writer_ref: WriterRef | None,
    read: str | None,
) -> None:
    cache = remote.cache
    earlier = set(cache.entries(read)) if read and cache.holds([read]) else None
    if earlier is None or not earlier.issubset(whole.files):
        earlier = set()
        if writer_ref and writer_ref.tip is not None:
            fetched.lost.append(writer_ref)
    if whole.ref not in fetched.invalid:
        unread = [entry for entry in whole.files if entry not in earlier]
        fetched.updates.append(RefUpdate(whole.ref, whole.tip, unread))
