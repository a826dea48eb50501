# shellcheck shell=bash disable=SC2154

# Takes what to put after a finished word, then the words that follow `kaizen`.
__git_kaizen_offer() {
    local ending=$1 word
    shift
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        COMPREPLY+=("$word$ending")
    done < <(git-kaizen complete -- "$@" 2>/dev/null)
}

# Git's own completion calls this for `git kaizen`, and has set the variables.
_git_kaizen() {
    local first=$((${__git_cmd_idx:-1} + 1))
    __git_kaizen_offer " " "${words[@]:first:cword-first}" "$cur"
}

__git_kaizen_alone() {
    local typed line=${COMP_LINE:0:COMP_POINT}
    read -ra typed <<<"$line"
    [[ $line == *" " ]] && typed+=("")
    __git_kaizen_offer "" "${typed[@]:1}"
}

complete -o default -F __git_kaizen_alone git-kaizen
