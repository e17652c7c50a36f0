# Zsh's completion of git calls this for `git mem`.
_git-mem() {
    local -a found
    found=(${(f)"$(git-mem completion --of -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX")"})
    compset -P '--*='
    found=(${${found//:/\\:}/$'\t'/:})
    _describe 'git mem' found || _files
}

# The completion that comes with git, which Homebrew installs instead, calls this.
_git_mem() {
    local first=$((${__git_cmd_idx:-1} + 1)) found
    found=$(git-mem completion --of -- "${words[@]:$first:$((cword - first))}" "$cur" | cut -f1)
    [ -z "$found" ] || __gitcomp_nl "$found" "" "${cur#--*=}"
}

() {
    local -a known
    zstyle -a ':completion:*:*:git:*' user-commands known
    zstyle ':completion:*:*:git:*' user-commands ${known:#mem:*} 'mem:memory for coding agents'
}
