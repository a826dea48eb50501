"""A pair of commits as text for whoever labels it. It shows nothing of what the product thinks."""

import subprocess

MESSAGE_CHARACTERS, DIFF_LINES, LINE_CHARACTERS, FILES = 700, 45, 130, 6


def git(clone, *args):
    done = subprocess.run(["git", "-C", clone, *args], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def sheet(clone, earlier, later, paths):
    """`paths` are the files that connect the two commits."""
    later_diff = diff(clone, later, paths, context=2)
    # Of a large commit, the hunks that share most lines with the later one say most.
    seen = {line[1:].strip() for hunk in later_diff for line in hunk}
    earlier_diff = sorted(
        diff(clone, earlier, paths, context=0),
        key=lambda hunk: -sum(len(line) > 12 and line[1:].strip() in seen for line in hunk),
    )
    return "\n".join(
        [
            *("EARLIER " + heading(clone, earlier), *shortened(earlier_diff, seen)),
            *("LATER " + heading(clone, later), *shortened(later_diff, set())),
        ]
    )


def heading(clone, commit):
    about = git(clone, "show", "-s", "--format=%h %an %ad", "--date=format:%F %R", commit)
    lines = git(clone, "show", "-s", "--format=%B", commit).split("\n")
    message = "\n".join(line for line in lines if line and "authored-by" not in line.lower())
    counts = git(clone, "show", "--format=", "--numstat", commit).splitlines()
    files = "; ".join(" ".join(line.split()) for line in counts[:FILES])
    return f"{about}{message[:MESSAGE_CHARACTERS]}\n[{len(counts)} files: {files}]"


def diff(clone, commit, paths, context):
    """Hunks as lists of lines, each headed by its file."""
    patch = git(clone, "show", "--format=", f"-U{context}", commit, "--", *paths[:20])
    hunks, path, in_hunk = [], "", False
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            path, in_hunk = line.rpartition("/")[2], False
        elif line.startswith("@@"):
            hunks.append([f"@ {path}"])
            in_hunk = True
        elif in_hunk and line[1:].strip():
            hunks[-1].append(line[0] + line[1:].strip()[:LINE_CHARACTERS])
    return hunks


def shortened(hunks, wanted):
    """The first lines; in a long first hunk, from just before the first `wanted` line."""
    lines = [line for hunk in hunks for line in hunk]
    if hunks and len(hunks[0]) > DIFF_LINES:
        start = next((n for n, s in enumerate(lines) if len(s) > 20 and s[1:] in wanted), 0)
        lines = [lines[0], *lines[max(1, start - 8) :]]
    more = len(lines) - DIFF_LINES
    return lines[:DIFF_LINES] + [f"... {more} more lines"] * (more > 0)
