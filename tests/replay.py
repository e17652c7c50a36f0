"""Running git's hooks in the test's own process, once git has finished."""

from tests.sandbox import UNHOOKED

# These start their hooks last of all. A rebase or a pull goes on afterwards, so it gets real ones.
_COMMANDS = ("commit", "merge", "switch", "checkout")
_HOOKS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
# A line for each call: the hook's name and arguments, and after a colon what is being merged.
_RECORDER = """\
#!/bin/sh
echo "${0##*/} $* :" $(set | sed -n 's/^\\(GITHEAD_[0-9a-f]*\\)=.*/\\1/p') >>"${0%/*}/calls"
"""


def replaying(run, folder):
    """A stand-in for `Repo.run`, for worktrees that are `quick`. It leaves out pre-commit."""
    folder.mkdir()
    for hook in _HOOKS:
        (folder / hook).write_text(_RECORDER)
        (folder / hook).chmod(0o755)
    calls = folder / "calls"

    def run_and_replay(repo, program, *arguments, env=None, **options):
        if not (repo.quick and program == "git" and arguments[0] in _COMMANDS):
            return run(repo, program, *arguments, env=env, **options)
        calls.write_text("")
        recording = [*UNHOOKED, "-c", f"core.hooksPath={folder}"]
        done = run(repo, program, *recording, *arguments, env=env, **options)
        for call in calls.read_text().splitlines():
            words, _, merged = call.partition(":")
            variables = dict.fromkeys(merged.split(), "") | (env or {})
            done.stderr += repo.call("hook", *words.split(), env=variables).stderr
        return done

    return run_and_replay
