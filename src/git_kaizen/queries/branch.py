"""Who made this branch, and what would merging it do to others' work?"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.attribution.hands import same_hand
from git_kaizen.git.commits import read_commits
from git_kaizen.git.promisor import is_partial_clone
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.history.progress import Progress
from git_kaizen.index.coverage import Need
from git_kaizen.index.facts import Fix, IndexedCommit, Undo
from git_kaizen.index.gaps import gap_warnings
from git_kaizen.index.opening import open_index_now
from git_kaizen.index.reader import Index
from git_kaizen.index.writers import Writer, Writers
from git_kaizen.queries import overwrites
from git_kaizen.queries.overwrites import Overwrite, PossibleOverwrite
from git_kaizen.text import DAY

_RANGE = re.compile(r"(?!:/)(.*?)\.\.\.?(.*)", re.DOTALL)


class BranchHand(NamedTuple):
    """A session, or the commits without one of one git author, who is `person`, and one agent."""

    author: Author
    person: str | None
    commits: int
    lines: int


class Replaced(NamedTuple):
    writer: Writer
    lines: int


@dataclass(frozen=True)
class BranchExplanation:
    """The commits that `tip` has and `base` lacks, oldest first, merges included.

    `base` is None for a root commit. `behind` counts the commits that only `base` has.
    """

    base: str | None
    tip: str
    behind: int
    commits: list[IndexedCommit]
    lines_added: int
    hands: list[BranchHand]
    recent_days: int
    replaced: list[Replaced]
    undoes: list[Undo]
    fixes: list[Fix]
    overwrites: list[Overwrite]
    may_overwrite: list[PossibleOverwrite]
    # False if the clone lacks so much that an overwrite may have been missed.
    is_complete: bool
    warnings: list[str]

    @property
    def outcome(self) -> str:
        return "fail" if self.overwrites else "pass" if self.is_complete else "inconclusive"


def is_range(revision: str) -> bool:
    return bool(_RANGE.fullmatch(revision))


def explain_branch(
    repo: Repository, revisions: str, progress: Progress | None = None
) -> BranchExplanation:
    """`revisions` is `A..B`, or one commit, which stands for what it adds to its first parent."""
    base, tip = _ends(repo, revisions)
    listed = read_commits(repo, [tip, *([f"^{base}"] if base else [])], "--topo-order", "--reverse")
    behind = int(repo.run("rev-list", "--count", base, f"^{tip}", "--")) if base else 0
    config = load_config(repo)
    horizon = config.revert_horizon_days * DAY
    with open_index_now(repo, tip, config, Need(unsure_causes=True), progress) as index:
        own = {c.position: c for c in filter(None, (index.find(c.oid) for c in listed))}
        span = range(min(own), max(own) + 1) if own else range(0)
        work = [row for row in index.work(span) if row[0].position in own]
        undos = [undo for undo in index.undos(span) if undo.undone_by.position in own]
        wiped = [*overwrites.by_commits(index, listed, undos)]
        wiped += overwrites.by_merges(repo, index, base, tip, listed) if base else ()
        reach = min((commit.time for commit in own.values()), default=float("inf")) - horizon
        replaced, by_commit = _replaced(index, own, horizon), Counter[int]()
        for writer, lines in replaced:
            by_commit[writer.commit.position] += lines
        return BranchExplanation(
            base,
            tip,
            behind,
            commits=list(own.values()),
            lines_added=sum(row[4] for row in work),
            hands=_hands(index, span, {row[0]: row[4] for row in work}),
            recent_days=config.revert_horizon_days,
            replaced=replaced,
            undoes=undos,
            fixes=[fix for fix in index.fixes(span) if fix.fixed_by.position in own],
            overwrites=wiped,
            may_overwrite=overwrites.possible(index, own, undos, by_commit, wiped),
            is_complete=all(row[1] for row in work) and not (own and _has_gaps(repo, index, reach)),
            warnings=gap_warnings(index, reach),
        )


def _has_gaps(repo: Repository, index: Index, since: float) -> bool:
    """Whether the clone lacks commits, trees or files of the history from then on."""
    if (edge := index.shallow_edge()) and edge >= since:
        return True
    recent = index.work(index.since(since)) if is_partial_clone(repo) else ()
    return any(unread or not readable for _, readable, _, unread, *_ in recent)


def _ends(repo: Repository, revisions: str) -> tuple[str | None, str]:
    if ends := _RANGE.fullmatch(revisions):
        return repo.commit(ends[1] or "HEAD"), repo.commit(ends[2] or "HEAD")
    tip = repo.commit(revisions)
    return repo.find_commit(f"{tip}^"), tip


def _hands(index: Index, span: range, added: Mapping[IndexedCommit, int]) -> list[BranchHand]:
    """The one with most lines first. Of a shared commit each has its own lines, where known."""
    credits = index.line_credit(span)
    masks = index.added_lines(credits.keys(), oldest_age=-1)
    written: defaultdict[tuple[Author, str | None], list[int]] = defaultdict(list)
    for commit, count in added.items():
        lines = Counter(dict.fromkeys(commit.authors, 0 if commit.position in credits else count))
        for credit in credits.get(commit.position, ()):
            own = sum(masks[commit.position].counted.count(1, *run) for run in credit.runs)
            lines.update(dict.fromkeys(credit.authors, own))
        for author, own in lines.items():
            written[author, None if author.session_id else commit.person.name].append(own)
    hands = [BranchHand(*who, len(counts), sum(counts)) for who, counts in written.items()]
    return sorted(hands, key=lambda hand: -hand.lines)


def _replaced(index: Index, own: Mapping[int, IndexedCommit], oldest_age: int) -> list[Replaced]:
    """Lines from outside the branch that another hand on it removed, the most first."""
    writers, lines = Writers(index), Counter[Writer]()
    for remover, ids, came_back in index.lines_removed_by(own.keys(), oldest_age):
        for writer, count in Counter(writers.of(ids)).items():
            if writer and writer.commit.position not in own:
                written = writer.commit._replace(authors=writer.authors)
                if not same_hand(written, own[remover]):
                    lines[writer] += -count if came_back else count
    return [Replaced(*pair) for pair in lines.most_common() if pair[1] > 0]
