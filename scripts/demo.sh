#!/bin/sh
# A tour of git mem, in a scratch store and a scratch clone of the repository at $1.
set -eu
source=$(git -C "$1" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Nothing of the user's is read or written, except the cache that holds the embedding model.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_MEM_HOME="$scratch/store" GIT_CONFIG_GLOBAL="$scratch/gitconfig" GIT_CONFIG_NOSYSTEM=1
export GIT_PAGER=cat CLAUDE_CONFIG_DIR="$scratch/claude" CODEX_HOME="$scratch/codex"
git config --global user.name Demo
git config --global user.email demo@example.com

say() { printf '\n\n# %s\n' "$*"; }
run() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

# Plays one of Claude Code's events to the hook: CONVERSATION EVENT FIELD TEXT. Prints what the
# agent is told.
event() {
    python3 - "$@" <<'PYTHON'
import json, os, subprocess, sys

session, name, field, text = sys.argv[1:]
sent = {"session_id": session, "cwd": os.getcwd(), "hook_event_name": name, field: text}
reply = subprocess.check_output("git mem hook claude".split(), input=json.dumps(sent), text=True)
print(json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", ""))
PYTHON
}

# One scripted exchange: CONVERSATION PROMPT ANSWER.
turn() {
    printf '\nYou:    %s\nAgent:  %s\n' "$2" "$3"
    event "$1" UserPromptSubmit prompt "$2" >/dev/null
    event "$1" Stop last_assistant_message "$3" >/dev/null
}

# Prints PATH:LINE for a line that a recent commit wrote, and explained in its message.
explained_line() {
    for commit in $(git log -100 --no-merges --format=%H); do
        [ -n "$(git log -1 --format=%b "$commit")" ] || continue
        git log -1 --format=%an "$commit" | grep -qF '[bot]' && continue
        # Only a plain name is safe to put in a command that is printed and then run.
        path=$(git show --format= --name-only --diff-filter=AM "$commit" |
            grep -E '^[A-Za-z0-9_][A-Za-z0-9_./-]*$' | head -n 1)
        [ -f "$path" ] || continue
        line=$(git blame -w --porcelain -- "$path" |
            awk -v commit="$commit" '$1 == commit { line = $3 } END { print line }')
        [ -z "$line" ] || { echo "$path:$line"; return; }
    done
}

git clone -q "$source" "$scratch/$(basename "$source")"
cd "$scratch/$(basename "$source")"
git symbolic-ref -q HEAD >/dev/null || git switch -qC main
git config mem.trunk "$(git branch --show-current)"
explained=$(explained_line)
mkdir -p demo-checkout
printf '# Checkout\n\nAmounts are in cents.\n' >demo-checkout/CLAUDE.md
echo 'RETRIES = 1' >demo-checkout/pay.py
git add -f demo-checkout
git commit -qm "Add a checkout module"

say "Set up."
run 'git mem init --folders --yes'

say "You correct an agent, once. Its lines are scripted, and go through the real hooks."
turn first "Uploads to the archive time out. How often should we retry them?" \
    "I suggest ten attempts, one second apart."
turn first "No. The vendor bans a key after four calls in a minute. Three attempts at most." \
    "Understood: three attempts, twenty seconds apart."
event first SessionEnd reason other >/dev/null
git mem flush >/dev/null

say "In a new conversation, the agent is told what you settled, and not the proposal that you refused."
task="Add a retry to the archive uploads that time out"
printf '\nYou:    %s\n' "$task"
event second UserPromptSubmit prompt "$task"

say "The repository's history can be searched by meaning."
run 'git mem index'
run "git mem search -n 5 '${QUERY:-how do we know that a branch was merged?}'"

if [ -n "$explained" ]; then
    say "An agent that edits a line is told why it is there, without asking. This previews it."
    run "git mem recall -f $explained"
fi

say "An agent works in a worktree, and learns something."
run 'git worktree add -q -b retry-payments ../retry-payments && cd ../retry-payments'
run 'echo "RETRIES = 3" >demo-checkout/pay.py && git commit -qam "Fix failed payments by retrying"'
run 'git mem add "The card gateway drops idle connections after 30 seconds" -f demo-checkout/pay.py --concept gotcha'

say "The trunk is not told of it, because the work has not landed."
run 'cd - >/dev/null && git mem log -n 2'
run 'git mem status'

say "A squash merge adopts it, from git's own hook."
run 'git merge -q --squash retry-payments && git commit -qm "Retry payments"'
run 'git worktree remove ../retry-payments && git branch -qD retry-payments'
run "git mem index && git mem search -n 3 'why does the payment gateway disconnect?'"

say "From now on, an agent is reminded of it when it reads that file, or is given a related task."
run 'git mem recall -f demo-checkout/pay.py'
run "git mem recall 'Keep idle connections to the card gateway open'"

say "One that edits the line is led through the squash to what the branch knew."
run 'git mem recall -f demo-checkout/pay.py:1'

say "A prompt that needs no memory gets none."
run "git mem recall 'ok, commit this'"

say "The hand-written CLAUDE.md has gained a block, and git sees no change to it."
run 'cat demo-checkout/CLAUDE.md'
run 'git status --short demo-checkout'

say "An edit to that file is committed without the block."
run 'echo "Never log card numbers." >>demo-checkout/CLAUDE.md && git commit -qam "Add a rule"'
run 'git show HEAD:demo-checkout/CLAUDE.md'
git mem index >/dev/null
