"""What git mem must know of a client. Its defaults are the conventions that Claude Code set."""

import os
from collections.abc import Mapping, Sequence

from git_mem.capture.in_hook.payloads import Json
from git_mem.text import visible

# How a client's settings hold its hooks.
GROUPED = "grouped"  # each event has groups of handlers
FLAT = "flat"  # each event has handlers
SCRIPT = "script"  # the file is a program of ours

HAND_OVER = "hand-over"  # a kind of text that an agent is told

HOOK_SECONDS = 10
USUAL_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    *("SubagentStart", "SubagentStop", "PreCompact", "SessionEnd"),
)


class HookCommand:
    """The command that runs our hook, in each language that a client may want it in."""

    def __init__(self, words: list[str], posix: str, powershell: str, either: str) -> None:
        self.words = words
        self.posix = posix
        self.powershell = powershell
        self.either = either  # one that both shells read alike

    @property
    def native(self) -> str:
        return self.powershell if os.name == "nt" else self.posix


class Client:
    name: str  # as in `--agent`, and a memory's source
    title: str
    programs: tuple[str, ...]  # that show it to be installed
    mcp_name = ""  # part of the name that it gives an MCP server, if its hooks see our tools
    variables: tuple[str, ...]  # that it sets for the commands that its agent runs
    transcripts = ""  # a glob in its folder, if capture can read them

    # Its limits. Events have the client's own names.
    events: tuple[str, ...]  # those that we hook
    matchers: tuple[tuple[str, str], ...] = ()  # those that we hook for some tools only, and which
    stop_has_words = True  # false if the closing words come in events of their own
    commands_tell_folder = True  # false if a command's `cwd` is its own, and not the agent's
    deaf_at: tuple[str, ...] = ()  # starts, prompts and steps at which it takes no text
    most_bytes = 10_000  # of a hook's text
    briefs_at_start = True  # or else at the first prompt
    starts_after_compaction = True  # or else the start-up context is given at the next chance
    start_ends_turn = True  # false if a start may be reported after its first prompt

    # Its settings.
    home: tuple[str, ...]  # a variable that names a folder, its default, and any folder in that
    hooks_path: str
    server_name: str
    hooks_form = GROUPED
    allows_comments = False
    allows_last_commas = False  # before a closing bracket
    servers_key = "mcpServers"

    # The instruction files that it loads at every start: in each folder, the first that is there.
    # A memory that they hold is not told, so name none that it might not load.
    instruction_names: tuple[str, ...] = ()
    most_instruction_bytes: int | None = None  # of a project's together

    def folder(self) -> str:
        """Where the user's own settings are."""
        return folder_from(*self.home)

    def hooks_file(self) -> str:
        return os.path.join(self.folder(), *self.hooks_path.split("/"))

    def server_file(self) -> str:
        return os.path.join(self.folder(), self.server_name)

    def user_instructions(self) -> list[str]:
        return first_in_each([self.folder()], *self.instruction_names)

    def project_instructions(self, folders: Sequence[str]) -> list[str]:
        """`folders` lead from the project's root down to where the client started."""
        return first_in_each(folders, *self.instruction_names)

    def imports(self, name: str, path: str) -> bool:
        """Whether `@name` in the instruction file at `path` loads the file of that name."""
        return False

    def handler(self, event: str, command: HookCommand) -> dict[str, object]:
        handler: dict[str, object] = {"type": "command", "command": command.native}
        if event != "SessionEnd":  # for which clients keep a shorter limit of their own
            handler["timeout"] = HOOK_SECONDS
        return handler

    def script(self, command: HookCommand) -> str:
        """For a client whose hooks are a SCRIPT."""
        raise NotImplementedError

    def server(self, words: list[str]) -> dict[str, object]:
        """What starts the MCP server."""
        return {"command": words[0], "args": words[1:]}

    def server_defaults(self) -> dict[str, object]:
        """More of the server's entry, which the user may change."""
        return {}

    def file_defaults(self) -> dict[str, object]:
        """What the server needs at the top of its file, unless the user has set it."""
        return {}

    def event_name(self, payload: Json) -> str:
        name = payload.get("hook_event_name")
        return name if isinstance(name, str) else ""

    def translate(self, payload: Json) -> Json:
        """The event in a form that `capture.in_hook.intake` takes. An empty one is passed over."""
        return payload

    def reply(self, event: str, context: str, notice: str) -> Json:
        """`context` is for the model and `notice` for the user. Either may be empty."""
        reply: dict[str, object] = {}
        if notice:
            reply["systemMessage"] = notice
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": context}
        return reply


class Told:
    """One text for an agent. The viewer can correct each row that begins with a memory's id."""

    def __init__(self, text: str, kind: str = "", reasons: Mapping[str, str] | None = None) -> None:
        self.text = text
        self.kind = kind  # a word or two for people, such as "start-up" or "new pin"
        # Every memory whose words it has, so that `forget` finds them, and why each was chosen.
        self.reasons = reasons or {}


class HookReply:
    """What the model and the user are to hear at one of a client's events.

    Whatever is added for the model is also recorded, in its conversation's account.
    """

    def __init__(self, client: Client, event: str) -> None:
        self.client = client
        self._event = event
        self.is_heard = event not in client.deaf_at
        self.notice = ""
        self.told: list[Told] = []

    @property
    def room(self) -> int:
        """The bytes that the client will still take."""
        return self.client.most_bytes - sum(len(each.text.encode()) + 1 for each in self.told)

    def add(self, text: str, kind: str = "", reasons: Mapping[str, str] | None = None) -> None:
        if text:
            self.told.append(Told(visible(text), kind, reasons))

    def as_json(self) -> Json:
        notice = self.notice and f"git mem: {self.notice}"
        return self.client.reply(self._event, "\n".join(each.text for each in self.told), notice)


def folder_from(variable: str, default: str, *within: str) -> str:
    folder = os.path.expanduser(os.environ.get(variable) or default)
    return os.path.abspath(os.path.join(folder, *within))


def in_each(folders: Sequence[str], *names: str) -> list[str]:
    return [os.path.join(folder, name) for folder in folders for name in names]


def first_in_each(folders: Sequence[str], *names: str) -> list[str]:
    """In each folder, the first of these files that is there."""
    found = []
    for folder in folders:
        found += list(filter(os.path.isfile, in_each([folder], *names)))[:1]
    return found


def renamed(fields: Json, names: Mapping[str, str]) -> dict[str, object]:
    return {names.get(name, name): value for name, value in fields.items()}


def refusal(reason: str) -> dict[str, object]:
    """The members of a tool event that tell that the user did not let the tool run."""
    error = f"The user doesn't want to proceed, and the user said:\n{reason}"
    return {"hook_event_name": "PostToolUseFailure", "error": error}


def command_result(output: str, status: object) -> dict[str, object]:
    """The members of a tool event that tell how a command ended, if it has a `status`."""
    if isinstance(status, int) and status != 0:
        return {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}
    return {"tool_response": {"stdout": output, "exitCode": status}}


def unfinished(output: str, job: str = "") -> dict[str, object]:
    """Those for one that was left running or was stopped. `job` is the client's name for it."""
    return {"tool_response": {"stdout": output, "unfinished": job or True}}
