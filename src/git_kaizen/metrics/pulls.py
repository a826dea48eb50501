"""A pull request as the metrics see it: its status, and what became of the commits it landed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from git_kaizen.config import Config
from git_kaizen.git.commits import shallow_commits
from git_kaizen.git.pull_refs import Heads
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.index.pull_facts import read_pull_facts
from git_kaizen.index.reader import Index
from git_kaizen.metrics.window import Window
from git_kaizen.metrics.work import Work, read_work
from git_kaizen.pulls.facts import PullFact, PullFacts
from git_kaizen.store.read import RecordSet
from git_kaizen.text import DAY

STATUSES = {
    "landed": "its work reached the branch",
    "open": "it has a commit from the last {days} days",
    "abandoned": "it has had no commit for {days} days",
}
_NAMED_IN_A_WARNING = 20


@dataclass(frozen=True, eq=False)
class Pull(PullFact):
    """It has `matured` once it could count as abandoned, whether or not it landed."""

    status: str
    matured: bool
    # The branch's commits that hold its work, each with the tips of all the pull requests in it.
    work: tuple[tuple[Work, frozenset[str]], ...]

    @property
    def taken_back(self) -> bool:
        """Whether commits with at least half of its lines have a counted undo."""
        weights = [(max(1, item.lines.added), item.reverted) for item, _ in self.work]
        undone = sum(weight for weight, reverted in weights if reverted)
        return undone > 0 and 2 * undone >= sum(weight for weight, _ in weights)

    def in_paths(self, paths: Set[str]) -> Pull:
        """With only what it proposed and landed in these of its files."""
        return self.split_by_paths({"": paths})[""]

    def split_by_paths(self, groups: Mapping[str, Set[str]]) -> dict[str, Pull]:
        """`in_paths` for each group, in one pass however many groups there are."""
        group_of = {path: name for name, paths in groups.items() for path in paths}
        files: dict[str, dict[str, dict[str, int]]] = {name: {} for name in groups}
        for kind, own in self.files.items():
            for path in own.keys() & group_of.keys():
                files[group_of[path]].setdefault(kind, {})[path] = own[path]
        work = defaultdict(list)
        for item, tips in self.work:
            changed = defaultdict(list)
            for file in item.files:
                if file.path in group_of:
                    changed[group_of[file.path]].append(file)
            for name, part in item.split_by_files(changed).items():
                work[name].append((part, tips))
        return {name: replace(self, files=files[name], work=tuple(work[name])) for name in groups}


def read_pulls(
    repo: Repository,
    index: Index,
    window: Window,
    config: Config,
    heads: Heads,
    read_records: Callable[[], RecordSet],
    progress: Progress | None,
) -> tuple[PullFacts, list[str]]:
    """All of them, whatever the window's start, and warnings."""
    facts = read_pull_facts(
        repo, index, window.tip, heads.tips, config, window.as_of, read_records, progress
    )
    warnings = list(_skipped(facts.skipped))
    if shallow_commits(repo):
        warnings.append(
            "this clone is shallow, so older pull requests cannot be judged; "
            "`git fetch --unshallow` completes it"
        )
    warnings += [
        f"the pull requests under {place} seem to be another project's, and are not read"
        for place in heads.passed_over
    ]
    return facts, warnings


def with_outcomes(
    facts: PullFacts,
    index: Index,
    window: Window,
    config: Config,
    work: Sequence[Work],
    detail: bool,
) -> list[Pull]:
    """Those whose last commit is in the window, by number. `work` is what was read already."""
    holding: defaultdict[str, set[str]] = defaultdict(set)
    for fact in facts.pulls:
        for oid in _commits_landed(fact):
            holding[oid].add(fact.tip)
    chosen = [fact for fact in facts.pulls if window.scores(fact.time)]
    wanted = {oid for fact in chosen for oid in _commits_landed(fact)}
    by_id, pulls = _work_of(wanted, work, index, window, config, detail), []
    for fact in chosen:
        matured = window.known_until - fact.updated >= config.abandon_days * DAY
        status = "landed" if fact.landing else "abandoned" if matured else "open"
        own = [(by_id[o], frozenset(holding[o])) for o in _commits_landed(fact) if o in by_id]
        pulls.append(Pull(**vars(fact), status=status, matured=matured, work=tuple(own)))
    return pulls


def _work_of(
    oids: Set[str],
    known: Sequence[Work],
    index: Index,
    window: Window,
    config: Config,
    detail: bool,
) -> dict[str, Work]:
    """A merge can land commits from before the window."""
    by_id = {item.commit.oid: item for item in known} if oids else {}
    if (missing := oids - by_id.keys()) and (start := index.first_position(missing)) is not None:
        span = range(start, index.since(None).stop)
        older = read_work(index, span, index.undos(span), config, window.known_until, detail)
        return {item.commit.oid: item for item in older} | by_id
    return by_id


def _commits_landed(fact: PullFact) -> Sequence[str]:
    """Empty for a backport, whose work another pull request had landed before."""
    return fact.landing.commits if fact.landing and fact.seconds_to_land is not None else ()


def _skipped(reasons: Mapping[int, str]) -> Iterable[str]:
    for reason in dict.fromkeys(reasons.values()):
        numbers = [f"#{number}" for number in sorted(reasons) if reasons[number] == reason]
        more = len(numbers) - _NAMED_IN_A_WARNING
        rest = f" and {more:,} more, which `pulls --json` lists" if more > 0 else ""
        yield f"skipped pull request {', '.join(numbers[:_NAMED_IN_A_WARNING])}{rest}: {reason}"
