# Git's own completion calls this for `git mem`, and offers files when it finds nothing.
_git_mem() {
    local first=$((${__git_cmd_idx:-1} + 1)) found
    found=$(git-mem completion --of -- "${words[@]:$first:$((cword - first))}" "$cur" | cut -f1)
    [ -z "$found" ] || __gitcomp_nl "$found" "" "${cur#--*=}"
}
