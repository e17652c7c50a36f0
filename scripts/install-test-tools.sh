#!/bin/sh
# Installs, each in its own folder under $1, the real programs that `make test-all` drives.
set -eu
tools=$1
mkdir -p "$tools"

from_npm() {
    [ -d "$tools/$1/node_modules" ] || npm install --silent --prefix "$tools/$1" "$2" ${3:+"$3"}
}

# lefthook's install script would set itself up in this checkout.
from_npm husky husky@9 --ignore-scripts
from_npm lefthook lefthook@2 --ignore-scripts
from_npm claude @anthropic-ai/claude-code@2.1.358
from_npm codex @openai/codex@0.177.3
from_npm gemini @google/gemini-cli@0.72.0
from_npm copilot @github/copilot@1.0.102
from_npm opencode opencode-ai@1.19.5

if [ ! -x "$tools/jj/bin/jj" ]; then
    micromamba create -y -q -p "$(cd "$tools" && pwd)/jj" -c conda-forge 'jujutsu>=0.30'
fi

if [ ! -x "$tools/actionlint/bin/actionlint" ]; then
    micromamba create -y -q -p "$(cd "$tools" && pwd)/actionlint" -c conda-forge actionlint
fi

# Git 2.54 brought hooks in config, which are tested beside the hook files of older git.
if [ ! -x "$tools/git/bin/git" ]; then
    if git version | awk '{ split($3, v, "."); exit !(v[1] > 2 || v[2] >= 54) }'; then
        mkdir -p "$tools/git/bin"
        ln -s "$(command -v git)" "$tools/git/bin/git"
    elif command -v micromamba >/dev/null; then
        micromamba create -y -q -p "$(cd "$tools" && pwd)/git" -c conda-forge 'git>=2.54'
    else
        echo "make test-all needs git 2.54 or newer: install that, or micromamba to fetch it" >&2
        exit 1
    fi
fi
