"""Finding the commits that a history filter, such as git-filter-repo, has rewritten."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from git_kaizen.git.branches import Branches
from git_kaizen.git.commits import Commit
from git_kaizen.git.repository import Repository
from git_kaizen.history.same_change.spans import Span, SpanReader
from git_kaizen.relink.proof import Claims
from git_kaizen.relink.rewrite import Rewrite
from git_kaizen.text import MAX_LEDGER_BYTES, read_bytes

_MAP_ROW = re.compile(rb"([0-9a-f]{40,64}) ([0-9a-f]{40,64})")


def from_commit_map(repo: Repository, reader: SpanReader, claims: Claims) -> Iterator[Rewrite]:
    """In the clone that git-filter-repo ran in. It deletes the old commits, but leaves a map."""
    path = Path(repo.common_dir, "filter-repo", "commit-map")
    rows = _MAP_ROW.findall(read_bytes(path, MAX_LEDGER_BYTES)) if path.is_file() else []
    pairs = [(old.decode(), new.decode()) for old, new in rows]
    pairs = [(old, new) for old, new in pairs if claims.of([old]) - claims.of([new])]
    # A commit that the filter dropped is mapped to zeros.
    commits = reader.commits({new for _, new in pairs})
    for old, new in pairs:
        if new in commits:
            yield Rewrite(new, [old], "filter", commits[new].time)


def from_old_commits(
    branches: Branches, reader: SpanReader, claims: Claims, sources: Collection[str]
) -> Iterator[Rewrite]:
    """In any other clone. A filter keeps a commit's dates and subject, and some of its files."""
    on_trunk = defaultdict(list)
    for oid, commit in branches.commits.items():
        if oid not in branches.off_trunk and oid not in claims.on:
            on_trunk[_kept_by_filter(commit)].append(commit)
    originals = defaultdict(list)
    for oid, commit in branches.off_trunk.items():
        if oid in sources and _kept_by_filter(commit) in on_trunk:
            originals[_kept_by_filter(commit)].append(commit)
    alike = [commit for key in originals for commit in (*originals[key], *on_trunk[key])]
    outlines = reader.outlines(map(Span.of, alike))
    blobs = {span.tip: frozenset(outline.blobs) for span, outline in outlines.items()}
    for key, commits in originals.items():
        for new in on_trunk[key]:
            kept = blobs.get(new.oid)
            fitting = [old.oid for old in commits if kept and kept.issubset(blobs.get(old.oid, ()))]
            if len(fitting) == 1:
                yield Rewrite(new.oid, fitting, "filter", new.time)


def _kept_by_filter(commit: Commit) -> tuple[int, int, str]:
    return commit.time, commit.author_time, commit.subject
