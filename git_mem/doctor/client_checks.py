"""Whether what the clients send and write still makes sense. A new version may change either."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from git_mem import clients
from git_mem.capture.in_hook import misfits
from git_mem.capture.transcripts import Transcript, locate, opening, sense
from git_mem.clients.contract import Client
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import OK, WARNING, Finding

_MOST_TRANSCRIPTS = 5
_MOST_BYTES = 5_000_000


def formats(environment: Environment) -> Iterator[Finding]:
    problems = []
    for name, lack in misfits.standing(environment.home):
        title = clients.named(name).title if name in clients.NAMES else name
        problems.append(f"{title} keeps sending {lack}")
    for client in clients.every():
        with suppress(OSError):  # the client is moving or deleting it
            problems += _of_latest_transcript(client)
    for problem in problems:
        yield Finding(WARNING, problem, sense.REMEDY)
    if not problems:
        yield Finding(OK, "nothing is amiss in the clients' latest events and transcripts")


def _of_latest_transcript(client: Client) -> list[str]:
    """The latest that holds a conversation, and is small enough to read at once."""
    found = locate.files(None, {client.folder(): client.transcripts}) if client.transcripts else []
    small = [file for file in found if file.stat().st_size < _MOST_BYTES]
    small.sort(key=lambda file: file.stat().st_mtime, reverse=True)
    for file in small[:_MOST_TRANSCRIPTS]:
        lack, is_empty = _examine(file)
        if lack:
            return [f"{client.title}'s latest transcript has {lack}: {file}"]
        if not is_empty:
            break
    return []


def _examine(file: Path) -> tuple[str | None, bool]:
    with opening.opened(file) as (source, _):
        transcript = Transcript(source)
        made_sense = sense.Sense()
        for event in transcript.events():
            if "conversation_title" not in event:
                made_sense.take(event)
        return made_sense.lack(transcript), made_sense.is_empty
