"""Finding the commits that `cherry-pick -x` made in a clone that lacked the originals' records."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.spans import Differ, Span, present_commits
from git_kaizen.relink.proof import Claims
from git_kaizen.relink.rewrite import Rewrite

_PHRASE = "(cherry picked from commit "
_NAMED = re.compile(rf"^{re.escape(_PHRASE)}([0-9a-f]{{40,64}})\)", re.MULTILINE)


def find_picks(
    repo: Repository, differ: Differ, heads: Collection[str], claims: Claims
) -> Iterator[Rewrite]:
    """The message names the originals, and their changed lines must bear it out."""
    picks: dict[Commit, list[str]] = {}
    for commit in read_commits(repo, sorted(heads), "--reverse", "-F", f"--grep={_PHRASE}"):
        named = list(dict.fromkeys(_NAMED.findall(commit.message)))
        offered, held = claims.of(named), claims.of([commit.oid])
        # A commit that already has other authors is their work.
        if held < offered and len(commit.parents) == 1:
            picks[commit] = named
    if not picks:
        return
    commits = present_commits(differ.sandbox, {oid for c in picks for oid in (c.oid, *picks[c])})
    parents = present_commits(differ.sandbox, {p for c in commits.values() for p in c.parents[:1]})
    spans = {oid: Span.of(c) for oid, c in commits.items() if parents.keys() >= set(c.parents[:1])}
    differ.read_outlines(spans.values(), {oid: c.tree for oid, c in (commits | parents).items()})
    differ.read_patches(span for span in spans.values() if span in differ.outlines)
    patches = {oid: differ.patches[span] for oid, span in spans.items() if span in differ.patches}
    for commit, named in picks.items():
        if not (new := patches.get(commit.oid)):
            continue
        sources = [
            oid
            for oid in named
            if (old := patches.get(oid))
            and (old.digest == new.digest or _mostly_in(old.edits, new.edits))
        ]
        edits = frozenset[int]().union(*(patches[oid].edits for oid in sources))
        if claims.of(sources) and (not new.edits or _mostly_in(new.edits, edits)):
            yield Rewrite(commit.oid, sources, "cherry-pick", commit.time)


def _mostly_in(lines: frozenset[int], among: frozenset[int]) -> bool:
    """Half is enough: resolving a conflict in a one-line edit changes the line that it removes."""
    return bool(lines) and 2 * len(lines & among) >= len(lines)
