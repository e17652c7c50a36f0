#!/bin/sh
# The pre-commit framework's git-mem-adopt. It runs the user's own git mem, never this checkout's:
# a second version, pinned by a project, could migrate the store from under the first.
command -v git-mem >/dev/null || exit 0

# The framework passes neither the hook's name nor its arguments, only these variables.
if [ -n "${PRE_COMMIT_IS_SQUASH_MERGE:-}" ]; then
    set -- post-merge "$PRE_COMMIT_IS_SQUASH_MERGE"
elif [ -n "${PRE_COMMIT_CHECKOUT_TYPE:-}" ]; then
    set -- post-checkout "${PRE_COMMIT_FROM_REF:-}" "${PRE_COMMIT_TO_REF:-}" "$PRE_COMMIT_CHECKOUT_TYPE"
elif [ -n "${PRE_COMMIT_REWRITE_COMMAND:-}" ]; then
    set -- post-rewrite "$PRE_COMMIT_REWRITE_COMMAND"
elif [ -d "$(git rev-parse --git-path rebase-merge)" ]; then
    exit 0 # post-rewrite follows, once for the whole rebase
else
    set -- post-commit
fi

# The framework hides what a passing hook prints, or else reports every run at length. So news goes
# past it: to its own standard error on Linux, and to the terminal elsewhere.
news=$(git-mem hook "$@" </dev/null 2>&1)
[ -n "$news" ] || exit 0
for place in "/proc/$PPID/fd/2" /dev/tty; do
    printf '\n%s\n' "$news" 2>/dev/null >>"$place" && exit 0
done
echo "$news"
exit 0
