"""The provider `codex`: the user's own Codex, with its login, and with no tools or hooks.

Codex has no safe mode. Ignoring the user's settings would also ignore the gateway that they chose,
and send their conversations elsewhere. So the settings stay, and what would act is switched off.
"""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_mem import files
from git_mem.frozen import Frozen, replace
from git_mem.llm import failures, programs
from git_mem.llm.programs import ClientProgram, Ended
from git_mem.llm.provider import AttemptError, Request, Response

_FLAGS = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
_FEATURES = (
    *("hooks", "plugins", "apps", "memories", "daemon_auto_start", "shell_snapshot"),
    *("shell_tool", "view_image", "image_generation", "sleep_tool", "goals", "tool_suggest"),
    *("multi_agent", "multi_agent_v2", "code_mode", "code_mode_only", "code_mode_host"),
    "incremental_tools",  # with no tools, it would send the instructions twice
    "unbounded_connection_retries",
)
_SETTINGS: dict[str, object] = {
    "features": dict.fromkeys(_FEATURES, False),
    "tools.update_plan.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "web_search": "disabled",
    "approval_policy": "never",
    "notify": [],
    "analytics.enabled": False,
    "developer_instructions": "",
    "project_doc_max_bytes": 0,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "model_reasoning_effort": "medium",  # what the user chose for coding may take many minutes
}
# A model's entry in the catalogue brings tools that no setting takes away.
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
# Should an administrator's hooks run all the same, ours neither capture this nor add to it.
_VARIABLES = {"GIT_MEM_DISABLED": "1"}
# It reports a failure in words alone.
_CODES = {"ran out of room": "context_length_exceeded", "Quota exceeded": "insufficient_quota"}
_OVER_THE_LIMIT = "hit your usage limit"

Json = dict[str, Any]


class CodexProvider(Frozen):
    program: ClientProgram

    @property
    def identity(self) -> str:
        return self.program.path

    def send(self, request: Request) -> Response:
        with programs.empty_folder() as folder:
            done = self.program.run(self._arguments(request, folder), request, folder, _VARIABLES)
        text = ""
        for event in _objects(done.stdout):
            item = event.get("item") or {}
            if event.get("type") == "item.completed" and item.get("type") == "agent_message":
                text = item["text"]
            elif event.get("type") == "turn.failed":
                raise _failure(event["error"]["message"])
            elif event.get("type") == "turn.completed":
                usage = event["usage"]  # its input includes what was cached
                return Response(text, usage["input_tokens"] + usage["output_tokens"])
        raise _no_result(done)

    def _arguments(self, request: Request, folder: str) -> list[str]:
        # In a text, `$name` would send the user's skill of that name.
        mentioned = sorted(set(re.findall(r"\$([A-Za-z0-9_:-]{1,64})", request.prompt)))
        settings = _SETTINGS | {
            "skills.config": [{"name": name, "enabled": False} for name in mentioned],
            "mcp_servers": {name: {"enabled": False} for name in _servers()},
            "model_catalog_json": _saved(folder, "models.json", self._catalogue(request, folder)),
            "model_instructions_file": _saved(folder, "instructions", request.system),
        }
        arguments = list(_FLAGS)
        for key, value in settings.items():
            arguments += ["--config", f"{key}={_toml(value)}"]
        if request.model:
            arguments.append(f"--model={request.model}")
        if request.schema:
            arguments += ["--output-schema", _saved(folder, "schema", json.dumps(request.schema))]
        return [*arguments, "-"]

    def _catalogue(self, request: Request, folder: str) -> str:
        done = self.program.run(["debug", "models"], replace(request, prompt=""), folder, {})
        for found in _objects(done.stdout):
            return json.dumps({"models": [model | _NO_TOOLS for model in found["models"]]})
        raise _no_result(done)


def _servers() -> list[str]:
    """The user's MCP servers, which can only be switched off one by one."""
    home = os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")
    path = os.path.join(home, "config.toml")
    try:
        return list(tomllib.loads(files.content(path).decode("utf-8-sig")).get("mcp_servers", {}))
    except (OSError, ValueError) as error:
        raise AttemptError(f"{path} cannot be read; repair it", str(error), lasting=True) from None


def _saved(folder: str, name: str, text: str) -> str:
    path = Path(folder, name)
    path.write_text(text, encoding="utf-8")
    return str(path)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return programs.inert_json(value)


def _objects(output: bytes) -> Iterator[Json]:
    for line in output.splitlines():
        if line.startswith(b"{"):
            with suppress(ValueError):
                yield json.loads(line)


def _failure(message: str) -> AttemptError:
    detail = programs.quoted(message)
    if _OVER_THE_LIMIT in message:
        return AttemptError("your plan's usage limit is reached; try later", detail, lasting=True)
    found = re.search(r"status:? (\d{3})\b", message)
    status = int(found[1]) if found else 0
    named = failures.named(
        status, {code for words, code in _CODES.items() if words in message}, detail
    )
    if named:
        return named
    if status >= 400:
        return failures.of_status(status, detail, "run `codex login`")
    return AttemptError("codex reported an error; check that `codex exec hello` works", detail)


def _no_result(done: Ended) -> AttemptError:
    """Its warnings come first, and the cause after them."""
    errors = done.stderr.decode(errors="replace")
    detail = programs.quoted(errors[max(errors.find("Error"), 0) :])
    return AttemptError(f"codex exited {done.returncode} with no result; update it", detail)
