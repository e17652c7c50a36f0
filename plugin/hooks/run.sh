#!/bin/sh
# Hands an event to git mem. It always succeeds, since Claude Code takes status 2 as a veto.
if command -v git-mem >/dev/null 2>&1; then
    git-mem hook claude --plugin
    exit 0
fi

# A plugin cannot bring a Python package with it, so the user is told how to get it, once.
told="${CLAUDE_PLUGIN_DATA:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/data/git-mem}/told-how-to-install"
if [ ! -e "$told" ] && mkdir -p "${told%/*}" 2>/dev/null && touch "$told" 2>/dev/null; then
    echo '{"systemMessage": "git mem: the plugin needs the git-mem program, which is not on PATH. Run `pipx install .` in a clone of git mem, then `git mem init` in your repository, and restart Claude Code."}'
fi
exit 0
