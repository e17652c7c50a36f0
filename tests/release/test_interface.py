"""A program written against a release keeps working: today's interface holds all of that one.

The folder 543a550/ records what that build offered. It is never regenerated, and never edited to
make a test pass. Additions to the product need no change here.
"""

import importlib
import json
import pkgutil
import tomllib
from functools import cache
from itertools import islice
from pathlib import Path

import click
from pre_commit.clientlib import load_manifest

import git_mem
from git_mem.cli import main
from git_mem.config import SETTINGS
from git_mem.worktrees import Lease, temporary
from tests.release import describing, mcp_session, shapes, tour

ROOT = Path(__file__).parents[2]
MCP = ("git-mem", "mcp")
TYPES = ("bugfix", "feature", "refactor", "change", "discovery", "decision")
# A valid value for each HTTP parameter but `line` and `memory`, whose values are ids.
EXAMPLES = {
    **dict.fromkeys(("all", "summaries", "retired"), "true"),
    "all_projects": "false",
    "project": "shop",
    "type": "decision",
    "concept": "gotcha",
    "file": "src",
    "since": "2020-01-01",
    "until": "2999-01-01",
    "limit": 5,
    "offset": 0,
    "query": "Postgres",
    "anchor": "Postgres",
    "mode": "keyword",
    "order": "newest",
    "before": 1,
    "after": 0,
}


@cache
def released(part):
    return tomllib.loads(Path(__file__).with_name("543a550").joinpath(f"{part}.toml").read_text())


def losses(recorded, today, where=""):
    """What `today` no longer offers. Tables and lists may grow, and limits may be eased."""
    found = []
    for name, old in recorded.items():
        here, new = f"{where} {name}".strip(), today.get(name)
        if name in ("required", "minimum", "maximum") or (name == "choices" and new is None):
            continue  # to drop a limit is no loss; `new_demands` looks for tighter ones
        if new is None:
            found.append(f"{here} is gone")
        elif isinstance(old, dict):
            found += losses(old, new, here)
        elif isinstance(old, list):
            found += [f"{here} has lost {item}" for item in old if item not in new]
        elif new != old:
            found.append(f"{here} was {old!r}, and is now {new!r}")
    return found


def new_demands(recorded, today):
    """What callers must now do that they need not before. Both map callables to parameters."""
    found = []
    for owner in recorded.keys() & today.keys():
        for name, new in today[owner].items():
            old = recorded[owner].get(name)
            if new.get("required") and not (old and old.get("required")):
                found.append(f"{owner} {name} is now required")
            if old is not None and _is_narrower(old, new):
                found.append(f"{owner} {name} now takes fewer values")
    return found


def _is_narrower(old, new):
    endless = float("inf")
    return (
        new.get("minimum", -endless) > old.get("minimum", -endless)
        or new.get("maximum", endless) < old.get("maximum", endless)
        or ("choices" in new and "choices" not in old)
    )


def command_named(name):
    command = main
    for word in name.split()[2:]:
        if not isinstance(command, click.Group):
            return None
        command = command.get_command(click.Context(command), word)
    return command


def test_every_command_argument_flag_and_choice_remains():
    recorded, today = released("commands"), {}
    for name, old in recorded.items():
        if command := command_named(name):
            today[name] = {}
            for key, parameter in describing.command_parameters(command).items():
                wanted = old.get(key, {}).get("accepts", ())
                today[name][key] = describing.click_parameter(parameter, wanted)
    assert losses(recorded, today) + new_demands(recorded, today) == []


def test_help_keeps_both_of_its_spellings():
    assert {"-h", "--help"} <= set(main.context_settings["help_option_names"])


def test_every_setting_keeps_its_default():
    today = {name: default for name, (default, *_) in SETTINGS.items()}
    assert losses(released("settings"), today) == []


def test_every_type_can_be_added(repo):
    assert tuple(repo.add(f"A {kind}", "-t", kind)["type"] for kind in TYPES) == TYPES


def test_every_hook_keeps_its_name(repo):
    arguments = {"post-checkout": ["HEAD", "HEAD", 1], "post-merge": [0], "post-rewrite": ["amend"]}
    for name in released("hooks")["names"]:
        done = repo.run("git", "mem", "hook", name, *arguments.get(name, ()), stdin="{}")
        assert (name, done.stderr) == (name, "")
    assert repo.run("git", "mem", "hook", "no-such-hook", check=False).stderr


def test_every_pre_commit_hook_keeps_its_id_and_stages():
    today = {hook["id"]: hook for hook in load_manifest(str(ROOT / ".pre-commit-hooks.yaml"))}
    assert losses(released("hooks")["pre-commit"], today) == []


def test_every_python_name_and_signature_remains():
    recorded = released("python")
    for module, names in recorded["names"].items():
        assert [name for name in names if not hasattr(importlib.import_module(module), name)] == []
    assert issubclass(git_mem.MemError, Exception)
    signatures = recorded["signatures"]
    today = {
        name: describing.function_parameters(pkgutil.resolve_name(name)) for name in signatures
    }
    assert losses(signatures, today) + new_demands(signatures, today) == []


def test_memories_and_leases_keep_their_attributes(repo):
    memories = git_mem.Memories(repo.path)
    with temporary(folder=str(repo.path)) as lease:
        note = git_mem.Memories(lease.path).add("Jobs run on Postgres")
    report = memories.adopt(lease.branch)
    (memory,) = memories.get(note.ref)
    assert isinstance(memory, git_mem.Memory)
    assert isinstance(lease, Lease)

    objects = {"Memory": memory, "adoption": memory.adoption, "Lease": lease}
    today = {name: dir(each) for name, each in objects.items()}
    assert losses(released("python")["attributes"], today) == []
    record = json.loads(json.dumps(memory.as_json()))
    assert shapes.differences({"$": "memory"}, [record], released("memory")) == []
    assert report["adopted_observations"] == 1


def test_every_mcp_tool_and_parameter_remains(repo):
    (listed,) = mcp_session.exchange(repo, MCP, ("tools/list", {}))
    recorded, today = released("mcp"), describing.tool_parameters(listed["tools"])
    assert losses(recorded, today) + new_demands(recorded, today) == []


def test_mcp_tools_take_the_spellings_that_their_schemas_leave_out(repo):
    note = repo.add("Read by its id")
    spellings = ("content", "body", "message")
    calls = [("remember", {"title": name, name: "The detail"}) for name in spellings]
    calls.append(("remember", {"title": "t", "files_modified": ["app.txt"], "obs_type": "bugfix"}))
    calls.append(("get_observations", {"id": note["id"]}))
    assert "Read by its id" in mcp_session.call_tools(repo, MCP, *calls)[-1]
    stored = {memory["title"]: memory for memory in repo.json("log")}
    assert [stored[name]["narrative"] for name in spellings] == ["The detail"] * 3
    assert (stored["t"]["files_modified"], stored["t"]["type"]) == (["app.txt"], "bugfix")


def test_every_json_field_and_route_remains(tmp_path, subtests):
    """One test, so that the project behind all the replies is made once."""
    shop = tour.make_shop(tmp_path)
    replies = tour.command_replies(shop)
    for command, fields in released("json").items():
        with subtests.test(f"git mem {command}"):
            assert shapes.differences(fields, replies[command], released("memory")) == []

    lines = {line["branch"]: line["id"] for line in replies["status"][0]["lines"]}
    examples = EXAMPLES | {"line": lines["queue"], "memory": replies["search"][0][0]["id"]}
    with tour.serving(shop) as server:
        for route, recorded in released("http")["routes"].items():
            with subtests.test(route):
                filled = route.replace("{id}", str(lines["open"] if "/lines/" in route else 1))
                check_route(server, filled, recorded, examples)
        with subtests.test("events"):
            check_events(server, shop)


def check_route(server, route, recorded, examples):
    def reply_to(parameters):
        status, reply = tour.request(server, route, parameters)
        assert status == 200, (parameters, reply)
        return reply

    least = {name: examples[name] for name in recorded.get("needs", ())}
    assert (
        shapes.differences(recorded.get("reply", {}), [reply_to(least)], released("memory")) == []
    )

    # An unknown parameter is refused, so one that is not refused is known.
    status, refusal = tour.request(server, route, least | {"unknown": 1})
    assert (status, type(refusal["error"])) == (400, str)
    if not recorded["accepts"]:
        return
    most = {name: examples[name] for name in recorded["accepts"]}
    expected = reply_to(most)
    spellings = {name: alias for alias, name in released("http")["aliases"].items()}
    assert reply_to({spellings.get(name, name): value for name, value in most.items()}) == expected
    for name, choices in released("http")["choices"].items():
        for choice in choices if name in most else ():
            reply_to(most | {name: choice})


def check_events(server, shop):
    with server.stream() as events:
        shop.add("Said while listening")
        memory = next(data for name, data in events if name == "memory")
        assert shapes.differences({"$": "memory"}, [memory], released("memory")) == []
        assert ("change", {}) in islice(events, 5)
