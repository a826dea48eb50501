# `git kaizen init` installs each shim as three parts: the settings ($version, $python, $site and
# is_agent), this file, and the shim itself. A person's plain commit starts no process here.

set +e +u

kaizen() {
	export KAIZEN_SHIM_VERSION="$version" KAIZEN_GIT_PID="$git_pid"
	if [ -x "$python" ] && [ -f "$site/git_kaizen/capture/hook.py" ]; then
		"$python" -I -S -c 'import sys
sys.path.append(sys.argv[1])
from git_kaizen.capture.hook import main
main(sys.argv[2:])' "$site" "$@" && return
	else
		# Its warnings are held back, because a moved installation fails with a message of its own.
		{ warnings=$(git-kaizen hook "$@" 2>&1 >&3); } 3>&1 && show_warnings && return
	fi
	# A push of private records is the one thing that a hook refuses.
	[ $? = 77 ] && show_warnings && exit 1
	[ -n "$KAIZEN_PROBE" ] || warn_once
}

show_warnings() {
	[ -z "$warnings" ] || printf '%s\n' "$warnings" >&2 || true
}

# An amend or a rebase runs several hooks, which share one line.
warn_once() {
	{
		find_git_pid
		read -r warned <"$git_dir/kaizen-warned"
		echo "$git_pid" >"$git_dir/kaizen-warned"
		rm -f "$git_dir/kaizen-commit-$git_pid"
	} 2>/dev/null
	[ "$warned" = "$git_pid" ] || printf 'git kaizen: %s (%s)\n' \
		"nothing is recorded or published, because it no longer runs from $python" \
		"run \`git kaizen init\` from where it is now" >&2
}

# Sets $git_pid to the git that runs this hook. A hook manager may stand between the two.
find_git_pid() {
	git_pid=$PPID
	while [ "$git_pid" -gt 1 ]; do
		read -r program <"/proc/$git_pid/comm" || program=$(ps -o comm= -p "$git_pid")
		case ${program##*/} in git | git-commit) return ;; esac
		if read -r status_line <"/proc/$git_pid/stat"; then
			set -- ${status_line##*) }
			git_pid=$2
		else
			git_pid=$(($(ps -o ppid= -p "$git_pid") + 0))
		fi
	done
	git_pid=$PPID
} 2>/dev/null

# Sets $head to HEAD's commit, or to `none` on an unborn branch. Git is asked only if it must be.
read_head() {
	read -r head <"$git_dir/HEAD"
	case $head in "ref: "*) read -r head <"$git_dir/${head#ref: }" ;; esac
	case $head in "" | *[!0-9a-f]*) head=$(git rev-parse -q --verify HEAD) || head=none ;; esac
} 2>/dev/null

git_pid='' warned='' warnings=''
if [ -n "$KAIZEN_PROBE" ]; then
	kaizen probe
	exit 0
fi

git_dir=${GIT_DIR:-.git}
[ -f "$git_dir/HEAD" ] || git_dir=$(git rev-parse --git-dir 2>/dev/null) || exit 0
rebase=$git_dir/rebase-merge

# Did a reset move HEAD just before the newest commit? Git is asked only if ORIG_HEAD has
# changed since the last time; reftable has no such file, so there it is always asked.
follows_reset() {
	[ -f "$git_dir/kaizen-split" ] && return 0
	if [ ! -d "$git_dir/reftable" ]; then
		[ -f "$git_dir/ORIG_HEAD" ] || return 1
		[ "$git_dir/kaizen-seen" -nt "$git_dir/ORIG_HEAD" ] && return 1
		true >"$git_dir/kaizen-seen"
	fi
	git log -g --skip=1 -n 15 --no-show-signature --format=%gs HEAD -- | {
		while read -r subject; do
			case $subject in
			"reset: moving to HEAD" | checkout:*) ;;
			reset:*) exit 0 ;;
			*) break ;;
			esac
		done
		exit 1
	}
} 2>/dev/null
