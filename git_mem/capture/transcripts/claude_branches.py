"""Which prompts of a Claude Code transcript were rewound, and which a fork has copied. Pure.

Its records are a tree. After a rewind, the next prompt is a second child of an earlier record.
"""

from collections.abc import Callable, Iterable

from git_mem.capture.in_hook.payloads import Json, string

_ROOT = "root"


class Branches:
    def __init__(self, records: Iterable[Json], is_prompt: Callable[[Json], bool]) -> None:
        self._parents: dict[str, str] = {}
        self._prompts: list[str] = []
        self._latest: dict[str, str] = {}  # the last prompt with each of the client's ids
        for record in records:
            if string(record, "uuid") and not record.get("isSidechain"):
                self._parents.setdefault(string(record, "uuid"), _parent(record))
            if is_prompt(record):
                self._prompts.append(name_of(record))
                self._latest[string(record, "promptId")] = name_of(record)
        self.rewound = self._rewound()

    def is_copied(self, prompt: Json) -> bool:
        """A fork gives all that it copies the id of its own first prompt."""
        given = string(prompt, "promptId")
        if prompt.get("forkedFrom") or string(prompt, "turnPromptId") not in ("", given):
            return True
        is_reused = bool(given) and self._latest[given] != name_of(prompt)
        return is_reused and "turnPromptId" not in prompt

    def _rewound(self) -> set[str]:
        """Those that a later prompt has taken the place of, and all that came after them."""
        prompts = set(self._prompts)
        have_children = set(self._parents.values())
        standing: list[str] = []
        found: set[str] = set()
        follows = {name: self._prompt_before(name, prompts) for name in prompts}
        for name in dict.fromkeys(self._prompts):
            before = follows[name]
            siblings = [each for each in standing if before and follows[each] == before]
            # Records that all lack a parent are no tree.
            if siblings and (before != _ROOT or siblings[0] in have_children):
                place = standing.index(siblings[0])
                found.update(standing[place:])
                del standing[place:]
            standing.append(name)
            found.difference_update(self._line_of(name, follows, found))
        return found

    def _prompt_before(self, name: str, prompts: set[str]) -> str:
        """Or the root; or nothing, where the chain is broken."""
        for _ in self._parents:  # a damaged file may have a cycle
            name = self._parents.get(name, "")
            if name in prompts or name in ("", _ROOT):
                return name
        return ""

    @staticmethod
    def _line_of(name: str, follows: dict[str, str], rewound: set[str]) -> set[str]:
        """The rewound prompts that this one goes on from, as when the user returns to them."""
        found = set()
        name = follows[name]
        while name in rewound and name not in found:
            found.add(name)
            name = follows[name]
        return found


def name_of(record: Json) -> str:
    return string(record, "uuid", "timestamp")


def _parent(record: Json) -> str:
    """Compaction begins a new chain, and takes nothing back."""
    is_compaction = record.get("isCompactSummary") or record.get("subtype") == "compact_boundary"
    if is_compaction:
        return ""
    return string(record, "parentUuid") or (_ROOT if "parentUuid" in record else "")
