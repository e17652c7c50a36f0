"""What to tell the user about hooks that git does not reach, and that are not ours to change."""

import textwrap

from git_mem.setup.hooks import config_hooks, lefthook, shims
from git_mem.setup.hooks.existing_hooks import ExistingHooks


def for_unreached(existing: ExistingHooks, hooks: list[str]) -> list[str]:
    """The cause and the remedy, as lines to print."""
    if existing.reads_config:
        keys = ", ".join(f"hook.{config_hooks.name(hook)}.enabled" for hook in hooks)
        return [f"Git's configuration turns them off. Unset {keys}, or hook.<event>.enabled."]
    if existing.husky:
        return _for_husky(existing, hooks)
    if existing.folder.exists() and not existing.folder.is_dir():
        return [f"Unset core.hooksPath: {existing.folder} turns every hook off."]
    lines = []
    managed = [hook for hook in hooks if existing.is_lefthooks(hook)]
    if managed:
        lines.append(f"Merge this into {existing.shown(lefthook.local_file(existing.root))}:")
        for hook in managed:
            lines += textwrap.indent(lefthook.entry(hook), "  ").split("\n")
    scripts = [hook for hook in hooks if hook not in managed]
    if scripts:
        lines += [
            f"The hooks in {existing.shown(existing.folder)} were left alone: {_reason(existing)}.",
            "Either run `git mem init` with git 2.54 or later, or add these lines near the top of",
            "those hooks. Each runs `git mem hook`, and does nothing where git mem is not set up.",
            *_calls(scripts),
        ]
    return lines


def _reason(existing: ExistingHooks) -> str:
    if existing.is_private:
        return "other hooks link to them"
    cause = "core.hooksPath" if existing.settings.get("core.hookspath") else "a link"
    return f"{cause} leads there, so others may share them"


def _for_husky(existing: ExistingHooks, hooks: list[str]) -> list[str]:
    if not existing.folder.is_dir():
        folder = existing.shown(existing.folder)
        return [f"husky runs nothing where {folder} is missing; run `npx husky`."]
    scripts = existing.shown(existing.folder.parent)
    return [
        f"husky runs the scripts in {scripts}, which are the project's.",
        "Run `git mem init --yes` to have these lines added to them, or add them yourself:",
        *_calls(hooks),
    ]


def _calls(hooks: list[str]) -> list[str]:
    lines = []
    for hook in hooks:
        lines += [f"  {hook}:", f"    {shims.call(hook)}"]
    return lines
