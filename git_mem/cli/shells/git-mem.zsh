# Zsh's completion of git calls this for `git mem`.
_git-mem() {
    local -a found
    found=(${(f)"$(git-mem completion --of -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX")"})
    compset -P '--*='
    found=(${${found//:/\\:}/$'\t'/:})
    _describe 'git mem' found || _files
}

() {
    local -a known
    zstyle -a ':completion:*:*:git:*' user-commands known
    zstyle ':completion:*:*:git:*' user-commands ${known:#mem:*} 'mem:memory for coding agents'
}
