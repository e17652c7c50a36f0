"""Checks of what init set up in a repository: trunk, hooks, agents and folder blocks."""

import os
from collections.abc import Iterator
from functools import partial

from git_mem.adoption import trunk_doubts
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import notice_renames
from git_mem.config import recorded_store
from git_mem.doctor import miscased_branches
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.folders import switch_mode
from git_mem.setup.agents import registration
from git_mem.setup.hooks import advice, config_hooks, install, shims
from git_mem.setup.hooks.existing_hooks import ExistingHooks


def repository(environment: Environment) -> Iterator[Finding]:
    recorded = os.path.expanduser(recorded_store(environment.settings))
    if environment.repo is None:
        yield Finding(WARNING, "this is not a git repository", "run this in one to check its hooks")
    elif not environment.is_set_up:
        yield Finding(FAILURE, "git mem is not set up in this repository", "run `git mem init`")
    elif os.path.realpath(recorded) != os.path.realpath(environment.home):
        message = f"hooks started without GIT_MEM_HOME use another store, {recorded}"
        yield Finding(WARNING, message, "unset GIT_MEM_HOME, or run `git mem init` to record it")
    else:
        yield Finding(OK, environment.repo.root)


def trunk(environment: Environment) -> Iterator[Finding]:
    workspace = environment.workspace
    repo = workspace.repo
    # A rename that the next command would follow is nothing to report.
    seen = RefSnapshot.last_seen(workspace.store, workspace.clone.id)
    notice_renames(workspace, seen, repo.refs())
    settings = repo.settings()
    doubt = trunk_doubts.first(repo, settings)
    snapshot = RefSnapshot.of(repo, settings, repo.refs())
    problems = list(miscased_branches.findings(workspace, snapshot))
    if doubt:
        problems.append(Finding(WARNING, *doubt))
    yield from problems or [Finding(OK, snapshot.trunk)]


def hooks(environment: Environment) -> Iterator[Finding]:
    repo = environment.enrolled_repo
    existing = ExistingHooks.of(repo)
    repair = partial(install.install, repo)
    wanted = install.wanted(existing.settings)
    fault = shims.fault(repo, wanted, in_config=config_hooks.is_present(existing.settings))
    if fault:
        yield Finding(FAILURE, fault, f"{FIX} or `git mem init`", repair)
    fixable = []
    unfixable = []
    for hook in wanted:
        if existing.reaches(hook):
            continue
        if existing.can_reach(hook):
            fixable.append(hook)
        else:
            unfixable.append(hook)
    if fixable:
        yield Finding(FAILURE, f"git will not run {', '.join(fixable)}", FIX, repair)
    if unfixable:
        remedy = "\n".join(advice.for_unreached(existing, unfixable))
        yield Finding(FAILURE, f"git will not run {', '.join(unfixable)}", remedy)
    if not (fault or fixable or unfixable):
        yield Finding(OK, f"git runs {', '.join(wanted)}")


def agents(environment: Environment) -> Iterator[Finding]:
    workspace = environment.workspace
    problems = registration.problems(workspace)
    for problem in problems:
        repair = None
        if problem.fixable:
            repair = partial(registration.register, workspace, problem.client)
        yield Finding(FAILURE, problem.description, problem.remedy, repair)
    approval = None if problems else registration.awaited_approval(workspace)
    if approval:
        yield Finding(WARNING, approval.description, approval.remedy)
    elif not problems:
        clients = ", ".join(registration.connected(workspace))
        yield Finding(OK, clients or "none registered; see `git mem init --agent`")


def folders(environment: Environment) -> Iterator[Finding]:
    workspace = environment.workspace
    mode = workspace.settings.word("folders")
    problems = switch_mode.problems(workspace.with_settings(workspace.repo.settings()))
    repair = partial(switch_mode.enable, workspace, mode)
    for problem in problems:
        yield explained(FAILURE, problem.message, repair if problem.fixable else None)
    if not problems:
        yield Finding(OK, mode)
