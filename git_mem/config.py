"""Settings, which are git config keys under `mem.`, and where the store and the program are."""

import os
import sys

from git_mem.errors import InputError

# Each setting's default and meaning. The man page and the settings reference are made from this.
SETTINGS = {
    "trunk": ("", "The branch that work lands on. Default: the remote's, else main or master."),
    "fetchRequests": ("false", "Let the worker fetch pull requests, as `adopt --fetch` does."),
    "store": ("", "The store's folder. Written by init; GIT_MEM_HOME outranks it."),
    "semantic": ("true", "Search by meaning as well as by keyword."),
    "model": ("", "A sentence-transformers model to use instead of all-MiniLM-L6-v2."),
    "folders": ("off", "Folder context blocks: off, on, local or shared."),
    "foldersFile": ("CLAUDE.md", "The file that holds a block: CLAUDE.md, AGENTS.md or GEMINI.md."),
    "foldersExclude": ("", "Globs of folders that get no block. May be repeated."),
    "foldersRows": ("10", "The most memories in one block."),
    "foldersTokens": ("400", "The most tokens in one block."),
    "skipTools": ("", "Agent tools whose use is not captured; names or globs. May be repeated."),
    "eventDays": ("7", "Days that raw agent events are kept once processed."),
    "provider": ("none", "The model's provider: none, claude, codex, anthropic or openai."),
    "observe": ("true", "Let the provider's model write each turn's memory, at a call a turn."),
    "learn": ("false", "Let the worker run `git mem learn` when a conversation ends or lands."),
    "offerImport": ("true", "Let init offer to import conversations. Your answer turns it off."),
    "llmModel": ("", "The language model, passed on as typed; inherit follows the agent's."),
    "claudePath": ("claude", "The Claude Code program that the provider claude runs."),
    "codexPath": ("codex", "The Codex program that the provider codex runs."),
    "llmTimeout": ("120", "Seconds to wait for the language model. Unset, `learn` waits 600."),
    "llmWindow": ("24000", "The most tokens of memories sent to the language model at once."),
    "dailyTokens": ("200000", "The most language model tokens spent in a day."),
    "mode": ("code", "What the observer records: code, quiet, or your own mode file."),
    "language": ("", "The language that a model writes memories in."),
    "claudeMemory": ("true", "Keep Claude Code's own memory files as notes for other agents."),
    "contextCount": ("50", "The most memories in an agent's start-up context."),
    "contextTokens": ("1000", "The most tokens in an agent's start-up context."),
    "contextSummaries": ("3", "The most summaries in an agent's start-up context."),
    "contextTypes": ("", "Types in an agent's start-up context. Default: all."),
    "contextConcepts": ("", "Concepts in an agent's start-up context. Default: all."),
    "recall": ("prompt,read,edit,failure", "When memories are recalled to agents, or false."),
    "recallTokens": ("900", "The most tokens recalled to an agent in one turn."),
    "recallTimeout": ("350", "Milliseconds that recall waits for git; more on a busy machine."),
    "remote": ("origin", "The remote that sync uses."),
    "autoSync": ("false", "Let the worker sync after a pull or push. Run init after setting it."),
    "syncBranches": ("false", "Let sync share the memories of every branch that you have pushed."),
    "syncName": ("", "Sync meets only clones with the same name. Unset, it goes by the history."),
}
STORE_OWNER_KEY = "mem.storeowner"  # the home folder of whoever recorded mem.store
OWN_STORE_SUFFIX = ".ownstore"
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0", ""), False
)


class Settings:
    """One reading of git's configuration, with every layer applied."""

    def __init__(self, listing: str) -> None:
        """Takes the output of `git config --list -z`."""
        self.git: dict[str, list[str]] = {}
        for entry in listing.split("\0")[:-1]:
            key, separator, value = entry.partition("\n")
            self.git.setdefault(key, []).append(value if separator else "true")

    def get(self, key: str) -> str | None:
        """Any git key's value. Give its section and name in lower case."""
        return self.git[key][-1] if key in self.git else None

    def text(self, name: str) -> str:
        value = self.get(f"mem.{name.lower()}")
        return SETTINGS[name][0] if value is None else value

    def word(self, name: str) -> str:
        """A value that is one of a few words, in any letter case."""
        return self.text(name).strip().lower()

    def flag(self, name: str) -> bool:
        return _BOOLEANS[self.choice(name, tuple(_BOOLEANS), "true or false")]

    def number(self, name: str) -> int:
        value = self.word(name)
        digits = value.removesuffix("k")
        if not (digits.isascii() and digits.isdigit()):
            raise self._refusal(name, "a whole number")
        if value.endswith("k"):
            return int(digits) * 1024
        return int(digits)

    def choice(self, name: str, allowed: tuple[str, ...], wanted: str = "") -> str:
        value = self.word(name)
        if value not in allowed:
            raise self._refusal(name, wanted or f"one of {', '.join(allowed)}")
        return value

    def items(self, name: str) -> tuple[str, ...]:
        """A list, given by repeating the key or with commas."""
        values = self.git.get(f"mem.{name.lower()}", [SETTINGS[name][0]])
        items = [item.strip() for item in ",".join(values).split(",")]
        return tuple(item for item in items if item)

    def _refusal(self, name: str, wanted: str) -> InputError:
        return InputError(f"mem.{name} is {self.text(name)!r}; set it to {wanted} with git config")


def is_disabled() -> bool:
    """Whether `GIT_MEM_DISABLED` keeps this run of an agent out of capture and recall."""
    return _BOOLEANS.get(os.environ.get("GIT_MEM_DISABLED", "").strip().lower(), True)


def store_home(settings: Settings | None = None) -> str:
    """The store's folder: `$GIT_MEM_HOME`, else what init recorded, else the platform's place."""
    chosen = os.environ.get("GIT_MEM_HOME") or (settings and recorded_store(settings))
    if chosen:
        return os.path.abspath(os.path.expanduser(chosen))
    import platformdirs

    return platformdirs.user_data_dir("git-mem", appauthor=False)


def recorded_store(settings: Settings) -> str:
    """What init recorded for this home. Another, such as a container's, may have its own."""
    usual = settings.text("store")
    own = settings.get(own_store_key())
    if not own:
        return usual
    stores = [usual, own] if settings.get(STORE_OWNER_KEY) == user_home() else [own, usual]
    for store in stores:
        if os.path.isdir(os.path.expanduser(store)):
            return store
    return stores[0]


def own_store_key() -> str:
    return f"mem.{user_home()}{OWN_STORE_SUFFIX}"


def user_home() -> str:
    return os.path.expanduser("~")


def interpreter() -> str:
    """Links are kept as they are: a virtual environment's python is one."""
    return os.path.abspath(sys.executable)
