"""Find the commits that `cherry-pick -x` made in a clone that lacked the originals' records."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.history.message import PICK_PHRASE, parse_message
from git_kaizen.history.same_change.lines import LineSet
from git_kaizen.history.same_change.spans import Span, SpanReader
from git_kaizen.relink.proof import Claims
from git_kaizen.relink.rewrite import Rewrite

# Resolving a conflict in a one-line edit changes the line that it removes.
_MIN_SHARE_OF_LINES = 0.5


def find_picks(
    repo: Repository, reader: SpanReader, heads: Collection[str], claims: Claims
) -> Iterator[Rewrite]:
    """The message names the originals, and their changed lines must bear it out."""
    picks: dict[Commit, list[str]] = {}
    for commit in read_commits(repo, sorted(heads), "--reverse", "-F", f"--grep={PICK_PHRASE}"):
        named = parse_message(commit.message).picked_from
        # A commit that already has other authors is their work.
        if claims.of([commit.oid]) < claims.of(named) and len(commit.parents) == 1:
            picks[commit] = named
    commits = reader.commits({oid for commit in picks for oid in (commit.oid, *picks[commit])})
    deltas = reader.deltas(map(Span.of, commits.values()))
    lines = {span.tip: LineSet.of(delta) for span, delta in deltas.items()}
    for commit, named in picks.items():
        if not (new := lines.get(commit.oid)):
            continue
        sources = [o for o in named if o in lines and lines[o].share_in(new) >= _MIN_SHARE_OF_LINES]
        picked = LineSet.union(lines[oid] for oid in sources)
        if claims.of(sources) and new.share_in(picked) >= _MIN_SHARE_OF_LINES:
            yield Rewrite(commit.oid, sources, "cherry-pick", commit.time)
