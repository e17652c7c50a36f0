"""What to tell the user about hooks that git does not reach, and that are not ours to change."""

from git_mem.setup.hooks import config_hooks, lefthook, shims
from git_mem.setup.hooks.existing_hooks import ExistingHooks


def for_unreached(layout: ExistingHooks, hooks: list[str]) -> list[str]:
    """The cause and the remedy, as lines to print."""
    if layout.reads_config:
        keys = ", ".join(f"hook.{config_hooks.name(hook)}.enabled" for hook in hooks)
        return [f"Git's configuration turns them off. Unset {keys}, or hook.<event>.enabled."]
    if layout.husky:
        return _for_husky(layout, hooks)
    if layout.folder.exists() and not layout.folder.is_dir():
        return [f"Unset core.hooksPath: {layout.folder} turns every hook off."]
    lines = []
    if managed := [hook for hook in hooks if layout.is_lefthooks(hook)]:
        lines.append(f"Merge this into {layout.shown(lefthook.local_file(layout.root))}:")
        lines += [f"  {line}" for hook in managed for line in lefthook.entry(hook).split("\n")]
    if scripts := [hook for hook in hooks if hook not in managed]:
        lines += [
            f"The hooks in {layout.shown(layout.folder)} were left alone: {_reason(layout)}.",
            "Either run `git mem init` with git 2.54 or later, or add these lines near the top of",
            "those hooks. Each runs `git mem hook`, and does nothing where git mem is not set up.",
            *_calls(scripts),
        ]
    return lines


def _reason(layout: ExistingHooks) -> str:
    if layout.is_private:
        return "other hooks link to them"
    cause = "core.hooksPath" if layout.settings.get("core.hookspath") else "a link"
    return f"{cause} leads there, so others may share them"


def _for_husky(layout: ExistingHooks, hooks: list[str]) -> list[str]:
    if not layout.folder.is_dir():
        return [
            f"husky runs nothing where {layout.shown(layout.folder)} is missing; run `npx husky`."
        ]
    return [
        f"husky runs the scripts in {layout.shown(layout.folder.parent)}, which are the project's.",
        "Run `git mem init --yes` to have these lines added to them, or add them yourself:",
        *_calls(hooks),
    ]


def _calls(hooks: list[str]) -> list[str]:
    return [line for hook in hooks for line in (f"  {hook}:", f"    {shims.call(hook)}")]
