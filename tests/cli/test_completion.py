"""Each shell completes `git mem`, and goes on completing the rest of git."""

import shlex

import pytest

BASH = """
source /usr/share/bash-completion/bash_completion
_completion_loader git
COMP_LINE={line} COMP_POINT=${{#COMP_LINE}}
read -ra COMP_WORDS <<<"${{COMP_LINE//=/ = }}"
COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
$(complete -p git | sed 's/.* -F //')
printf '%s\\n' "${{COMPREPLY[@]}}"
"""
# Zsh completes only at a terminal, so one zsh types into another.
ZSH = """
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; source ~/.git-mem.zsh; bindkey -e'
zpty -w shell {line}$'\\t\\x01echo >~/typed \\nexit'
while zpty -r shell row; do :; done
cat ~/typed
"""
SCRIPTS = {
    "bash": (".local/share/bash-completion/completions/git-mem", BASH),
    "zsh": (".git-mem.zsh", ZSH),
    "fish": (".config/fish/conf.d/git-mem.fish", "complete -C {line}"),
}
LINES = {
    "git mem sear": "search",
    "git -C . mem worktree pru": "prune",
    "git mem search --mode=key": "keyword",
    "git mem log --rev": "--reverse",
    "git cherry-p": "cherry-pick",
}


@pytest.mark.full
@pytest.mark.parametrize("shell", SCRIPTS)
def test_the_shell_completes_git_mem_and_git(repo, shell):
    place, driver = SCRIPTS[shell]
    repo.write(f"../home/{place}", repo.call("completion", shell).stdout)
    for line, wanted in LINES.items():
        script = driver.format(line=shlex.quote(line))
        assert wanted in repo.run(shell, "-c", script, env={"TERM": "xterm"}).stdout, line


def test_candidates_come_with_their_help(repo):
    assert repo.mem("completion", "--of", "--", "wh") == "why\tExplain why code is as it is."
    assert repo.mem("completion", "--of", "--", "why", "app") == ""


def test_an_unknown_shell_is_refused(repo):
    assert "bash, zsh, fish" in repo.refusal("completion", "tcsh")
