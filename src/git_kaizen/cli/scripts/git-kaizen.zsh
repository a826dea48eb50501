#compdef git-kaizen
#description show which coding agent does work that lasts

# zsh's completion of git calls this for `git kaizen` too.
_git-kaizen() {
    local -a offers
    offers=(${(f)"$(git-kaizen complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
    offers=(${${${offers//:/\\:}%$'\t'}/$'\t'/:})
    compset -P '--[^=]#='
    if (( $#offers )); then _describe 'git kaizen' offers; else _files; fi
}

if [[ $funcstack[1] == _git-kaizen ]]; then _git-kaizen "$@"; else compdef _git-kaizen git-kaizen; fi
