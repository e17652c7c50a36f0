"""Measures both kinds of error that the redactor and sync's gate make on real text.

Each SOURCE is a repository, whose commit messages are read, or TRANSCRIPTS=REPOSITORY: a folder of
agents' transcripts, and the repository that they are about.
Real text is taken to hold no credential, so whatever is held back counts as a false alarm. Misses
are counted by planting a made-up credential, with no name or prefix, between two words of it.
"""

import argparse
import json
import random
import string
import subprocess
from pathlib import Path

from git_mem.git.repository import Repository
from git_mem.redact import redact
from git_mem.redact.credentials import suspects
from git_mem.screening import KnownObjects
from git_mem.sync.gate import texts_in

_ALPHABETS = {
    "Letters and digits": string.ascii_letters + string.digits,
    "Base64": string.ascii_letters + string.digits + "+/",
    "Lower case and digits": string.ascii_lowercase + string.digits,
    "Letters, digits and symbols": string.ascii_letters + string.digits + "!@#$%^&*",
    "Hex": "0123456789abcdef",
}
_LENGTHS = (12, 16, 24, 40)
_TRIALS = 200
_TEXT_FIELDS = ("text", "content", "command", "new_string", "output", "message")
_MOST_CHARACTERS = 20_000  # as in a commit's memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", metavar="SOURCE", nargs="+")
    hosts = []
    print("| Source | Texts | Changed by redaction | Held back |\n|---|---|---|---|")
    for source in parser.parse_args().sources:
        folder, _, about = source.partition("=")
        texts = _texts(Path(folder))
        stored = list(map(redact, texts))
        known = KnownObjects(Repository.discover(about or folder))
        known.look_up(stored)
        changed = sum(before != after for before, after in zip(texts, stored, strict=True))
        held = sum(bool(known.without(suspects(text))) for text in stored)
        print(f"| {Path(folder).stem} | {len(texts):,} | {changed} | {held} |", flush=True)
        hosts += random.Random(0).choices(texts, k=_TRIALS)
    print(f"\n| Missed, by length | {' | '.join(map(str, _LENGTHS))} |")
    print("|---" * (len(_LENGTHS) + 1) + "|")
    for name, alphabet in _ALPHABETS.items():
        shares = [f"{_missed(hosts, alphabet, length):.0%}" for length in _LENGTHS]
        print(f"| {name} | {' | '.join(shares)} |")


def _texts(source: Path) -> list[str]:
    transcripts = list(source.glob("*.jsonl"))
    if not transcripts:
        log = subprocess.check_output(["git", "-C", source, "log", "-z", "--format=%B"])
        return [message for message in log.decode(errors="replace").split("\0") if message]
    found: set[str] = set()
    for transcript in transcripts:
        for line in transcript.read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:  # published transcripts have damaged lines
                continue
            for field, text in texts_in("", record):
                if field in _TEXT_FIELDS:
                    found.add(text[:_MOST_CHARACTERS])
    return sorted(found)


def _missed(hosts: list[str], alphabet: str, length: int) -> float:
    chance = random.Random(length)
    missed = 0
    for host in chance.choices(hosts, k=_TRIALS):
        secret = "".join(chance.choices(alphabet, k=length))
        words = host[:300].split(" ")
        words.insert(chance.randint(0, len(words)), secret)
        stored = redact(" ".join(words))
        is_held = any(each in secret or secret in each for each in suspects(stored))
        missed += secret in stored and not is_held
    return missed / _TRIALS


if __name__ == "__main__":
    main()
