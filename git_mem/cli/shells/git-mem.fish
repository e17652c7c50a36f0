function __git_mem_candidates
    set -l words (commandline -opc)
    set -l first (math (contains -i -- mem $words) + 1)
    set -l word (commandline -ct)
    set -l found (git-mem completion --of -- $words[$first..] "$word")
    if set -q found[1]
        set -l option (string match -r -- '^--[^=]+=' "$word")
        printf '%s\n' "$option"$found
    else
        __fish_complete_path "$word"
    end
end

# This adds to fish's own completion of git, which defines the condition.
complete -c git -f -n '__fish_git_using_command mem' -a '(__git_mem_candidates)'
