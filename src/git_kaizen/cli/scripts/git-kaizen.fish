function __git_kaizen_offer
    set -l typed (commandline -opc)
    set -l word (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$word")
    set -l ours (contains -i -- kaizen $typed; or echo 1)
    set -e typed[1..$ours]
    if not git-kaizen complete -- $typed "$word" 2>/dev/null | string replace -r -- '^' "$option"
        __fish_complete_path "$word"
    end
end

complete -c git-kaizen -f -a '(__git_kaizen_offer)'
# Some releases of fish pass `git kaizen` on to the line above by themselves; 3.6.0 does not.
complete -c git -f -n '__fish_git_using_command kaizen' -a '(__git_kaizen_offer)'
