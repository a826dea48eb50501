# `git kaizen init` installs each shim as three parts: the settings ($python, $site and
# is_agent), this file, and the shim itself. A person's plain commit starts no process here.

set +e +u

kaizen() {
	if [ -x "$python" ] && [ -f "$site/git_kaizen/capture/hook.py" ]; then
		"$python" -I -S -c 'import sys
sys.path.append(sys.argv[1])
from git_kaizen.capture.hook import main
main(sys.argv[2:])' "$site" "$@"
	elif command -v git-kaizen >/dev/null 2>&1; then
		git-kaizen hook "$@"
	fi
}

if [ -n "$KAIZEN_PROBE" ]; then
	kaizen probe
	exit 0
fi

git_dir=${GIT_DIR:-.git}
[ -f "$git_dir/HEAD" ] || git_dir=$(git rev-parse --git-dir 2>/dev/null) || exit 0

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
