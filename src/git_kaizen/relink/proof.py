"""Proving by content that a commit, the target, is the rewrite of a candidate."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, groupby, islice, product

from git_kaizen.git.branches import Branches
from git_kaizen.history.delta import Delta, count_packed
from git_kaizen.history.same_change.copies import PossibleCopies
from git_kaizen.history.same_change.lines import LineSet
from git_kaizen.history.same_change.spans import Outline, Span, SpanReader
from git_kaizen.relink.candidates import OriginalChange, marks_of
from git_kaizen.relink.rewrite import Rewrite
from git_kaizen.text import DAY

# A rewrite is no older than its source, but clocks disagree.
CLOCK_SLACK = DAY
# Two people may well make the same change of this size on their own.
_MAX_LINES_BY_CHANCE = 3
_MOST_PATCHES_PER_CANDIDATE = 30
_MOST_MERGES_PER_CANDIDATE = 3
_MIN_SHARE_OF_LINES = 0.8
_MERGE_HORIZON = 90 * DAY
_MOST_TARGETS_PER_FEATURE = 50


class Claims:
    """Claims of authorship by commit. Those that are `open` have not reached the trunk."""

    def __init__(self, holders: Mapping[str, Sequence[str]], landed: Collection[str]) -> None:
        self.holders = holders
        self.on: dict[str, set[str]] = {}
        for claim, commits in holders.items():
            for commit in commits:
                self.on.setdefault(commit, set()).add(claim)
        self.open = {c for c, commits in holders.items() if not any(o in landed for o in commits)}

    def of(self, commits: Collection[str]) -> set[str]:
        return {claim for commit in commits for claim in self.on.get(commit, ())}


class Prover:
    def __init__(self, branches: Branches, claims: Claims, reader: SpanReader) -> None:
        self._branches, self._claims, self._reader = branches, claims, reader
        self._copies = PossibleCopies(branches.commits.values())
        self._outlines: dict[Span, Outline] = {}
        self._marks = cache(lambda oid: marks_of(branches.commits[oid]))

    def rewrites(
        self,
        candidates: Sequence[OriginalChange],
        targets: Sequence[str],
        tried: Callable[[OriginalChange, str], bool],
    ) -> list[Rewrite]:
        """Each claim goes to one commit: the first on the trunk that has its change, if any."""
        # A commit that already has other authors is their work, however alike.
        offered = self._claims.of({oid for candidate in candidates for oid in candidate.commits})
        authors = self._claims.on
        targets = [t for t in targets if t not in authors or not offered.isdisjoint(authors[t])]
        spans = [c.span for c in candidates if not c.patch] + [self._span(t) for t in targets]
        self._outlines = {s: o for s, o in self._reader.outlines(spans).items() if o.file_names}
        candidates = [c for c in candidates if c.patch or c.span in self._outlines]
        targets = [target for target in targets if self._span(target) in self._outlines]

        def possible(candidate: OriginalChange, target: str) -> bool:
            return not tried(candidate, target) and self._is_possible(candidate, target)

        matches = defaultdict(list)
        explained: set[str] = set()
        for candidate, target in self._pairs_with_equal_patches(candidates, targets, possible):
            matches[target].append(candidate)
            if target not in self._branches.off_trunk:
                explained.update(candidate.commits)
        rest = [c for c in candidates if not c.patch and not explained.issuperset(c.commits)]
        for candidate, target in self._pairs_proved_by_merge(rest, targets, possible):
            matches[target].append(candidate)
        return list(self._assign_claims(matches))

    def _pairs_with_equal_patches(
        self,
        candidates: Sequence[OriginalChange],
        targets: Sequence[str],
        possible: Callable[[OriginalChange, str], bool],
    ) -> list[tuple[OriginalChange, str]]:
        """The pairs that change the same lines of the same files, between the same neighbours."""
        outlines = self._outlines
        by_paths: defaultdict[str, tuple[list[OriginalChange], list[str]]]
        by_paths = defaultdict(lambda: ([], []))
        # In these orders, the first pair that is tried below is usually a possible one.
        for candidate in sorted(candidates, key=lambda c: c.time):
            by_paths[candidate.paths or outlines[candidate.span].paths][0].append(candidate)
        for target in sorted(targets, key=lambda t: -self._branches.commits[t].time):
            by_paths[outlines[self._span(target)].paths][1].append(target)
        candidates = [
            c for cs, ts in by_paths.values() for c in cs if any(possible(c, t) for t in ts)
        ]
        targets = [t for cs, ts in by_paths.values() for t in ts if any(possible(c, t) for c in cs)]
        spans = [c.span for c in candidates if not c.patch] + list(map(self._span, targets))
        digests = self._reader.digests(spans)

        def identities(span: Span) -> list[tuple[str, str]]:
            """Where a blob is missing there is no patch, and only equal blob ids can tell."""
            paths, exact = outlines[span].paths, outlines[span].exact
            return [(paths, digest) for digest in (exact, digests.get(span)) if digest]

        by_identity = defaultdict(list)
        for target in targets:
            for identity in identities(self._span(target)):
                by_identity[identity].append(target)
        pairs = [
            (c, target)
            for c in candidates
            for identity in ([(c.paths, c.patch)] if c.paths and c.patch else identities(c.span))
            for target in by_identity[identity]
        ]
        return self._without_coincidences([p for p in dict.fromkeys(pairs) if possible(*p)])

    def _pairs_proved_by_merge(
        self,
        candidates: Sequence[OriginalChange],
        targets: Sequence[str],
        possible: Callable[[OriginalChange, str], bool],
    ) -> Iterator[tuple[OriginalChange, str]]:
        """The pairs that a three-way merge proves, as when the trunk has renamed a file."""
        pools = dict(self._similar_targets(candidates, targets, possible))
        wanted = [self._span(target) for pool in pools.values() for target in pool]
        deltas = self._reader.deltas([*wanted, *(c.span for c in pools if pools[c])])
        lines = lru_cache(maxsize=256)(lambda span: LineSet.of(deltas[span]))
        # A quick test before a merge. It allows for diffs that align lines differently.
        close = [
            (candidate, target)
            for candidate, pool in pools.items()
            for target in pool
            if deltas.keys() >= {candidate.span, self._span(target)}
            and lines(self._span(target)).share_in(lines(candidate.span)) >= _MIN_SHARE_OF_LINES
            and not self._is_later_part(candidate, target)
        ]
        by_candidate = groupby(self._without_coincidences(close), key=lambda pair: pair[0])
        pairs = [p for _, own in by_candidate for p in islice(own, _MOST_MERGES_PER_CANDIDATE)]
        spans = [(candidate.span, self._span(target)) for candidate, target in pairs]
        return compress(pairs, self._reader.reproduces(spans))

    def _is_later_part(self, candidate: OriginalChange, target: str) -> bool:
        """Whether the target is a new version of one of the branch's commits, but the first.

        Merging the whole branch gives such a commit too, as its parent has the earlier changes.
        """
        originals = self._copies.with_subject_of(self._branches.commits[target])
        return any(old.oid in candidate.commits[:-1] for old in originals)

    def _similar_targets(
        self,
        candidates: Sequence[OriginalChange],
        targets: Sequence[str],
        possible: Callable[[OriginalChange, str], bool],
    ) -> Iterator[tuple[OriginalChange, list[str]]]:
        """For each candidate, the targets most like it in file names and marks."""
        outlines, commits = self._outlines, self._branches.commits
        by_time = sorted(targets, key=lambda t: (commits[t].time, -self._branches.rank(t)))
        times = [commits[target].time for target in by_time]
        names = {target: outlines[self._span(target)].file_names for target in targets}
        # Positions in `by_time`. Other branches' commits must not crowd out the trunk's.
        index: defaultdict[tuple[bool, Hashable], list[int]] = defaultdict(list)
        for position, target in enumerate(by_time if candidates else ()):
            for feature in _features(names[target], self._marks(target)):
                index[target in self._branches.off_trunk, feature].append(position)
        for candidate in candidates:
            files = outlines[candidate.span].file_names
            start = bisect_left(times, candidate.time - CLOCK_SLACK)
            end = bisect_left(times, candidate.time + _MERGE_HORIZON)
            near: set[int] = set()
            for key in product((False, True), _features(files, candidate.marks)):
                first = bisect_left(index[key], start)
                near.update(index[key][first : first + _MOST_TARGETS_PER_FEATURE])
            likeness = {}
            for target in (by_time[position] for position in sorted(near) if position < end):
                both = len(files & names[target])
                if 2 * both >= len(names[target]) or (
                    len(files) == len(names[target]) and self._shared_marks(candidate, target)
                ):
                    overlap = both / (len(files) + len(names[target]) - both)
                    likeness[target] = overlap + self._shared_marks(candidate, target) / 3
            ranked = sorted(likeness, key=lambda target: -likeness[target])
            open_to = (target for target in ranked if possible(candidate, target))
            yield candidate, list(islice(open_to, _MOST_PATCHES_PER_CANDIDATE))

    def _assign_claims(self, matches: Mapping[str, Sequence[OriginalChange]]) -> Iterator[Rewrite]:
        given: set[str] = set()
        for target in sorted(matches, key=self._branches.rank, reverse=True):
            ranked = sorted(
                (c for c in matches[target] if self._movable_claims(c.commits, target) - given),
                key=lambda c: (
                    self._shared_marks(c, target),
                    len(c.commits),
                    c.span,
                    bool(c.shares),
                ),
            )
            if not ranked:
                continue
            best = ranked.pop()
            claims = self._claims.of(best.commits)
            # Two sessions made the same change, and nothing tells which one was taken.
            if any(
                self._shared_marks(rival, target) == self._shared_marks(best, target)
                and claims.isdisjoint(self._claims.of(rival.commits))
                for rival in ranked
            ):
                continue
            sources = [oid for oid in best.commits if self._movable_claims([oid], target) - given]
            given |= claims
            time = self._branches.commits[target].time
            yield Rewrite(target, sources[::-1], "hosted", time, best.commits[::-1], best.shares)

    def _is_possible(self, candidate: OriginalChange, target: str) -> bool:
        authors = self._claims.on.get(target)
        return (
            self._branches.commits[target].time >= candidate.time - CLOCK_SLACK
            and not (authors and authors.isdisjoint(self._claims.of(candidate.commits)))
            and bool(self._movable_claims(candidate.commits, target))
        )

    def _without_coincidences(
        self, pairs: Sequence[tuple[OriginalChange, str]]
    ) -> list[tuple[OriginalChange, str]]:
        """Rule out a stranger's equal small fix, and older work that the candidate repeats."""
        strangers = (target for c, target in pairs if not self._shared_marks(c, target))
        deltas = self._reader.deltas(map(self._span, strangers))
        small = {span.tip for span, delta in deltas.items() if _is_small(delta)}
        return [
            (candidate, target)
            for candidate, target in pairs
            if (target not in small or self._shared_marks(candidate, target))
            and target not in self._branches.ancestors([candidate.base], above=target)
        ]

    def _movable_claims(self, commits: Collection[str], target: str) -> set[str]:
        """The open claims on these commits, less those that the target's branches hold."""
        heads_of, holders = self._branches.heads_of, self._claims.holders
        claims = self._claims.of(commits) & self._claims.open
        if heads := heads_of(target):
            return {c for c in claims if not any(heads_of(oid) & heads for oid in holders[c])}
        return claims

    def _shared_marks(self, candidate: OriginalChange, target: str) -> int:
        return len(candidate.marks & self._marks(target))

    def _span(self, target: str) -> Span:
        return Span.of(self._branches.commits[target])


def _is_small(delta: Delta) -> bool:
    return count_packed(delta.removed) + count_packed(delta.added) <= _MAX_LINES_BY_CHANCE


def _features(file_names: Collection[bytes], marks: Collection[str]) -> list[Hashable]:
    """What makes two changes worth comparing: a file name, or a mark and the number of files."""
    return [*file_names, *((mark, len(file_names)) for mark in marks)]
