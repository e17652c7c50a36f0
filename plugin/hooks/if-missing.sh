#!/bin/sh
# A plugin cannot bring a Python package with it, so the user is told how to get it, once.
# Nothing else of the plugin's needs sh: its hooks' lines are also PowerShell.
command -v git-mem >/dev/null 2>&1 && exit 0

told="${CLAUDE_PLUGIN_DATA:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/data/git-mem}/told-how-to-install"
if [ ! -e "$told" ] && mkdir -p "${told%/*}" 2>/dev/null && touch "$told" 2>/dev/null; then
    echo '{"systemMessage": "git mem: the plugin needs the git-mem program, which is not on PATH. Run `uv tool install .` or `pipx install .` in a clone of git mem, then `git mem init` in your repository, and restart Claude Code."}'
fi
exit 0
