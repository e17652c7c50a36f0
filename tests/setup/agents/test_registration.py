import json
import os
import random
import re
import shutil
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest

from git_mem import clients, config
from git_mem.errors import InputError
from git_mem.setup.agents import codex_trust
from git_mem.setup.agents.codex_trust import untrusted_events
from git_mem.setup.agents.registration import CLIENTS, problems, register, registered, unregister
from git_mem.workspace import Workspace
from tests.sandbox import Repo, empty_store
from tests.sizes import examples

LOCAL = ".claude/settings.local.json"
THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}, "é": 1}


@pytest.fixture
def shop(tmp_path):
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def workspace(shop):
    empty_store()
    return Workspace.enrol(str(shop.path))


def in_home(name, content=None):
    file = Path.home() / name
    if content is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def snapshot(shop):
    folders = (Path.home(), shop.path / ".claude", shop.path / ".git" / "info")
    paths = [path for folder in folders if folder.exists() for path in (folder, *folder.rglob("*"))]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def commands(file, event="SessionStart"):
    groups = json.loads(file.read_bytes())["hooks"][event]
    return [handler["command"] for group in groups for handler in group["hooks"]]


@pytest.mark.parametrize("client", CLIENTS)
def test_registering_is_repeatable_and_leaves_no_trace(shop, workspace, client):
    before = snapshot(shop)
    register(workspace, client)
    once = snapshot(shop)
    assert "already registered" in register(workspace, client)[0]
    assert snapshot(shop) == once != before
    assert (registered(workspace), problems(workspace)) == ([client], [])
    assert shop.git("status", "--porcelain") == ""
    unregister(workspace)
    assert (snapshot(shop), registered(workspace)) == (before, [])


def test_the_users_hook_can_be_told_from_a_repositorys_so_that_only_one_acts(shop, workspace):
    register(workspace, "claude")
    local = commands(shop.path / LOCAL)
    register(workspace, "claude", user_wide=True)
    assert commands(in_home(".claude/settings.json")) != local
    assert problems(workspace) == []


def test_from_a_worktree_claude_is_registered_for_the_main_checkout(shop, workspace):
    tree = shop.worktree("side")
    register(Workspace.open(str(tree.path)), "claude")
    assert "hook claude" in commands(shop.path / LOCAL)[0]
    (project,) = json.loads(in_home(".claude.json").read_text())["projects"].items()
    assert project[0] == str(shop.path)
    assert project[1]["mcpServers"]["git-mem"]["args"][-1] == "mcp"
    assert not (tree.path / ".claude").exists()


@pytest.mark.posix("file modes")
@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(THEIRS).encode(),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).encode("utf-8-sig"),
        json.dumps(THEIRS, indent=4).replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + json.dumps(THEIRS, indent=2).encode("utf-16-be"),
        b'{"hooks": {"Stop": []}}',
        b'{"hooks": {}}\n',
        b"{\n}\n",
        b"",
    ],
)
def test_a_file_is_merged_as_it_was_saved_and_given_back(shop, workspace, saved):
    file = shop.write(LOCAL, saved)
    file.chmod(0o640)
    register(workspace, "claude")
    assert file.read_bytes()[:1] == (saved[:1] or b"{")
    assert "hook claude" in commands(file, "Stop")[-1]
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    unregister(workspace)
    assert file.read_bytes() == saved


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("gemini", ".gemini/settings.json", '// top\n{\n  "url": "http://x" // why\n}\n'),
        ("gemini", ".gemini/settings.json", "{\n  /* nothing yet */\n}\n"),
        ("gemini", ".gemini/settings.json", "// nothing yet\n"),
        ("codex", ".codex/config.toml", '# top\r\nmodel = "m" # why\r\n\r\n[tui]\r\na = 1\r\n'),
        ("codex", ".codex/config.toml", '[mcp_servers.x]\ncommand = "x"\n\n[tui]\na = 1'),
        ("codex", ".codex/config.toml", 'mcp_servers = { x = { command = "x" } }\n'),
        ("codex", ".codex/config.toml", "# nothing yet\n"),
        ("codex", ".codex/config.toml", '[mcp_servers.x]\ncommand = "x"\n[tui]\na = 1\n'),
        ("codex", ".codex/config.toml", "[mcp_servers.x]\na = 1\n[tui]\n[mcp_servers.y]\n[z]\n"),
        ("cursor", ".cursor/mcp.json", '{\n  "mcpServers": {\n  }\n}\n'),
        ("opencode", ".config/opencode/opencode.json", '{\n  "model": "m", // why\n}\n'),
    ],
)
def test_comments_and_layout_survive(workspace, client, name, text):
    file = in_home(name, text)
    assert "not registered" not in str(register(workspace, client))
    assert "git-mem" in file.read_text() and problems(workspace) == []
    unregister(workspace)
    assert file.read_bytes().decode() == text


JSON_LAYOUTS = [
    '{\n  "a": 1,\n\n  "hooks": {\n  },\n  "mcpServers": {\n    "x": {}\n  }\n}\n',
    '\n{\n\n  "mcp": {\n\n  },\n"hooks": { }\n}\n\n',
    "{\n\n}",
]
TOML_LAYOUTS = [
    'model = "m"\n\n[mcp_servers.x]\ncommand = "x"\n',
    '#:schema s\na = """\nb"""\n[mcp_servers.x] # why\n\n[tui]\na = 1\n\n',
    "[mcp_servers.x]\na = [\n 1,\n]\n[tui]\n[mcp_servers.y]\n\n[z]",
    "\n# nothing yet\n\n",
]


@pytest.mark.parametrize("client", clients.NAMES)
def test_each_line_gets_back_the_end_that_it_had(workspace, client):
    adapter = clients.named(client)
    names = {adapter.hooks_file(), adapter.server_file()}
    if client == "claude":
        names.add(os.path.join(workspace.repo.root, LOCAL))
    chance = random.Random(client)
    for _ in range(examples(60)):
        saved = {}
        for file in (Path(name) for name in sorted(names) if not name.endswith(".js")):
            layout = chance.choice(TOML_LAYOUTS if file.suffix == ".toml" else JSON_LAYOUTS)
            saved[file] = re.sub("\n", lambda _: chance.choice(["\n", "\r\n"]), layout).encode()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(saved[file])
        assert "not registered" not in str(register(workspace, client))
        assert any(file.read_bytes() != saved[file] for file in saved)
        unregister(workspace)
        assert {file: file.read_bytes() for file in saved} == saved


@pytest.mark.parametrize(
    "saved", [b'{"a": ', b"// no\n{}", b"[]", b'{"hooks": 3}', b'{"hooks": {"Stop": 3}}', b"\xe9"]
)
def test_a_file_that_does_not_parse_is_left_alone(shop, workspace, saved):
    file = shop.write(LOCAL, saved)
    assert f"{file} was left alone" in shop.refusal("init", "--agent", "claude")
    assert file.read_bytes() == saved
    assert not in_home(".claude.json").exists()


def test_a_file_that_is_spoiled_later_is_reported_and_stops_uninstall(shop, workspace):
    register(workspace, "claude")
    file = shop.write(LOCAL, (shop.path / LOCAL).read_text() + "oops")
    assert [problem.fixable for problem in problems(workspace)] == [False]
    assert f"{file} was left alone" in shop.refusal("uninstall")
    assert "git-mem" in in_home(".claude.json").read_text()
    file.write_text("oops")
    shop.mem("uninstall")
    assert file.read_text() == "oops"


def test_an_edit_that_would_change_other_settings_is_not_made(workspace):
    text = 'mcp_servers.x.command = "x"\nmodel = "m"\n'
    file = in_home(".codex/config.toml", text)
    with pytest.raises(InputError, match="cannot be edited safely"):
        register(workspace, "codex")
    assert file.read_text() == text


def test_a_linked_file_stays_a_link(workspace):
    real = in_home("dotfiles/gemini.json", '{"a": 1}')
    in_home(".gemini").mkdir()
    in_home(".gemini/settings.json").symlink_to(real)
    register(workspace, "gemini")
    assert in_home(".gemini/settings.json").is_symlink() and commands(real)


def test_a_tracked_file_is_not_dirtied(shop, workspace):
    shop.commit(LOCAL, "{}")
    assert "is tracked" in register(workspace, "claude")[-1]
    assert shop.git("status", "--porcelain") == ""
    assert commands(in_home(".claude/settings.json"))


def test_a_bare_repository_uses_the_users_settings(shop, tmp_path):
    bare = shop.clone(tmp_path / "bare.git", "--bare")
    register(Workspace.enrol(str(bare.worktree("side").path)), "claude")
    assert commands(in_home(".claude/settings.json"))
    assert "git-mem" in json.loads(in_home(".claude.json").read_text())["mcpServers"]


def test_what_the_user_added_since_is_kept(shop, workspace):
    register(workspace, "claude")
    file = shop.path / LOCAL
    data = json.loads(file.read_text())
    data["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "true"})
    file.write_text(json.dumps({"é": 1} | data))
    unregister(workspace)
    assert json.loads(file.read_text()) == THEIRS


def test_a_server_that_the_user_wrote_is_theirs(workspace):
    text = '[mcp_servers.git-mem]\ncommand = "git"\nargs = ["mem", "mcp"]\n'
    file = in_home(".codex/config.toml", text)
    register(workspace, "codex")
    unregister(workspace)
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("cursor", ".cursor/hooks.json", '{"version": 1}'),
        ("cursor", ".cursor/hooks.json", '{"hooks": {"stop": []}}'),
        ("cursor", ".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'),
        ("copilot", ".copilot/mcp-config.json", '{"mcpServers": {"x": {"command": "x"}}}'),
        ("opencode", ".config/opencode/opencode.json", '{\n  "theme": "x" // mine\n}\n'),
        ("codex", ".codex/config.toml", "mcp_optional_startup_grace_ms = 10000\n"),
        ("codex", ".codex/config.toml", "mcp_optional_startup_grace_ms = 0\n"),
        ("codex", ".codex/config.toml", "#:schema x.json\n\n# mine\n[tui]\na = 1\n"),
    ],
)
def test_what_the_user_had_set_outlasts_us(workspace, client, name, text):
    file = in_home(name, text)
    register(workspace, client)
    assert "git_mem" in file.read_text()
    unregister(workspace)
    assert file.read_text() == text


def test_cursors_file_keeps_its_version_for_hooks_added_since(workspace):
    register(workspace, "cursor")
    file = in_home(".cursor/hooks.json")
    data = json.loads(file.read_text())
    data["hooks"]["stop"].append({"command": "x"})
    file.write_text(json.dumps(data))
    unregister(workspace)
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "x"}]}}


@pytest.mark.parametrize("hooks", [{}, {"beforeShellExecution": []}])
@pytest.mark.parametrize("is_mended", [False, True])
def test_cursors_file_goes_if_we_made_it_and_it_has_only_a_version(workspace, hooks, is_mended):
    register(workspace, "cursor")
    file = in_home(".cursor/hooks.json")
    file.write_text(json.dumps({"version": 1, "hooks": hooks}))
    if is_mended:
        register(workspace, "cursor")
    unregister(workspace)
    assert not file.exists()


def test_a_plugin_of_the_same_name_that_is_not_ours_is_left_alone(workspace):
    file = in_home(".config/opencode/plugins/git-mem.js", "export const Mine = () => ({})")
    with pytest.raises(InputError, match="not the plugin that git mem writes"):
        register(workspace, "opencode")
    assert "Mine" in file.read_text()


def test_codex_waits_for_the_server_and_hands_it_the_variables_that_it_needs(workspace):
    register(workspace, "codex")
    settings = tomllib.loads(in_home(".codex/config.toml").read_text())
    assert settings["mcp_optional_startup_grace_ms"] > 1500
    assert {"GIT_MEM_HOME", "HF_HOME"} <= set(settings["mcp_servers"]["git-mem"]["env_vars"])


def test_doctor_warns_until_codex_trusts_each_hook_as_it_now_is(shop, workspace, monkeypatch):
    register(workspace, "codex")
    finding = next(f for f in shop.json("doctor", check=False) if f["check"] == "agents")
    assert finding["status"] == "warning" and "/hooks" in finding["remedy"]

    # What Codex 0.177.3 gives for the Stop hook of an installation in /opt.
    digest = "52282789d5249de14047afbd995f72cad44342bfa1de4eb09fdca77cd0bbad6e"
    hooks = in_home(".codex/hooks.json")
    with in_home(".codex/config.toml").open("a") as file:
        file.write(f'[hooks.state."{hooks}:stop:0:0"]\ntrusted_hash = "sha256:{digest}"\n')
    assert "Stop" in untrusted_events()
    monkeypatch.setattr(config.sys, "executable", "/opt/python")
    register(workspace, "codex")
    assert "Stop" not in untrusted_events() and "SessionStart" in untrusted_events()


def test_init_does_not_cost_hooks_without_the_flag_their_trust(workspace):
    register(workspace, "codex")
    hooks = in_home(".codex/hooks.json")
    hooks.write_text(hooks.read_text().replace(" -E ", " "))
    without_flag = hooks.read_text()
    with in_home(".codex/config.toml").open("a") as file:
        for event, (group,) in json.loads(without_flag)["hooks"].items():
            label = codex_trust.label_of(event)
            digest = codex_trust.digest(label, group["hooks"][0])
            file.write(f'[hooks.state."{hooks}:{label}:0:0"]\ntrusted_hash = "{digest}"\n')

    assert "until you trust" not in str(register(workspace, "codex"))
    assert (hooks.read_text(), problems(workspace)) == (without_flag, [])


@pytest.mark.posix("a shell script as a program")
def test_init_names_the_agents_that_are_installed(shop, monkeypatch):
    in_home("bin/opencode", "#!/bin/sh\n").chmod(0o755)
    in_home(".cursor").mkdir()
    git = os.path.dirname(shutil.which("git"))
    monkeypatch.setenv("PATH", f"{in_home('bin')}{os.pathsep}{git}")
    said = shop.mem("init", "--no-history", "--agent", "gemini")
    assert "--agent opencode" in said and "let Cursor remember" in said
    assert "--agent gemini" not in said


def test_user_wide_entries_stay_while_another_repository_wants_them(workspace, tmp_path):
    others = [Workspace.enrol(str(Repo.create(tmp_path / name).path)) for name in ("blog", "gone")]
    for each in (workspace, *others):
        register(each, "gemini")
    shutil.rmtree(tmp_path / "gone")
    assert f"for {tmp_path / 'blog'}" in unregister(workspace)[0]
    assert problems(others[0]) == []
    unregister(others[0])
    assert not in_home(".gemini").exists()


def test_the_clients_own_variables_are_honoured_and_remembered(workspace, tmp_path, monkeypatch):
    with monkeypatch.context() as changed:
        changed.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "c1"))
        changed.setenv("CODEX_HOME", str(tmp_path / "c2"))
        register(workspace, "claude")
        assert "trust" in register(workspace, "codex")[-1]
    assert sorted(os.listdir(tmp_path / "c2")) == ["config.toml", "hooks.json"]
    assert os.listdir(tmp_path / "c1") == [".claude.json"]
    unregister(workspace)
    assert not list(tmp_path.glob("c[12]"))


def test_a_moved_repository_is_noticed_and_can_be_cleaned(shop, workspace, tmp_path):
    register(workspace, "claude")
    moved = Workspace.open(str(shop.path.rename(tmp_path / "moved")))
    assert [problem.fixable for problem in problems(moved)] == [True]
    register(moved, "claude")
    assert list(json.loads(in_home(".claude.json").read_text())["projects"]) == [moved.repo.root]
    unregister(moved)
    assert not (tmp_path / "moved" / ".claude").exists() and not in_home(".claude.json").exists()


def test_a_new_installation_replaces_the_old_ones_entries(workspace, monkeypatch):
    register(workspace, "codex")
    monkeypatch.setattr(config.sys, "executable", "/new place/python")
    assert len(problems(workspace)) == 2
    register(workspace, "codex")
    (command,) = commands(in_home(".codex/hooks.json"))
    server = tomllib.loads(in_home(".codex/config.toml").read_text())["mcp_servers"]["git-mem"]
    assert "/new place/python" in command and server["command"] == "/new place/python"


@pytest.mark.posix("a shell script as a program")
@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 2\n"])
def test_a_hook_succeeds_when_the_program_is_gone_or_broken(workspace, monkeypatch, script):
    python = in_home("it's $here/python", script)
    if script:
        python.chmod(0o755)
    monkeypatch.setattr(config.sys, "executable", str(python))
    register(workspace, "gemini")
    (command,) = commands(in_home(".gemini/settings.json"))
    done = subprocess.run(command, shell=True, input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, bool(done.stderr)) == (0, b"", script is None)


def test_hooks_that_the_user_switched_off_are_reported(shop, workspace):
    shop.write(LOCAL, '{"disableAllHooks": true}')
    register(workspace, "claude")
    assert "disableAllHooks" in problems(workspace)[0].description


def test_an_unknown_client_is_refused(workspace):
    with pytest.raises(InputError, match="claude, codex, gemini"):
        register(workspace, "clippy")


def test_claude_can_be_registered_for_every_folder_and_stays_so(shop, workspace):
    before = snapshot(shop)
    assert "--global" in register(workspace, "claude")[-1]
    register(workspace, "claude", user_wide=True)
    register(workspace, "claude")
    assert commands(in_home(".claude/settings.json")) and not (shop.path / LOCAL).exists()
    assert list(json.loads(in_home(".claude.json").read_text())) == ["mcpServers"]
    assert problems(workspace) == []
    register(workspace, "claude", user_wide=False)
    assert commands(shop.path / LOCAL) and not in_home(".claude/settings.json").exists()
    unregister(workspace)
    assert snapshot(shop) == before


def test_global_without_an_agent_is_refused(shop):
    assert "--agent" in shop.refusal("init", "--global")
