"""Everything that is known about a window of history, before any rate is taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, partial

from git_kaizen.attribution.authorship import SessionFacts
from git_kaizen.attribution.entire_usage import read_entire_usage
from git_kaizen.config import Config
from git_kaizen.gc_pause import gc_paused
from git_kaizen.git.pull_refs import read_heads
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config_with_warnings
from git_kaizen.history.progress import Progress
from git_kaizen.index.coverage import Need, covers
from git_kaizen.index.facts import Fix, LeftOutFile, Undo
from git_kaizen.index.gaps import gap_warnings
from git_kaizen.index.opening import open_index
from git_kaizen.metrics.filters import Filters, agent_name, contact, model_name
from git_kaizen.metrics.pulls import Pull, read_pulls, with_outcomes
from git_kaizen.metrics.sessions import Session, active_sessions, with_whole_sessions
from git_kaizen.metrics.window import Query, Window, open_window
from git_kaizen.metrics.work import Work, read_work
from git_kaizen.pulls.facts import NO_PULLS, PullFacts
from git_kaizen.store.read import RecordSet, read_records
from git_kaizen.text import DAY
from git_kaizen.usage.sessions import session_costs


@dataclass(frozen=True, eq=False)
class Analysis:
    """`work` and `sessions` are those of the window, oldest first; so are `undos`."""

    window: Window
    config: Config
    records: RecordSet
    session_facts: SessionFacts
    work: list[Work]
    sessions: list[Session]
    undos: list[Undo]
    # Empty unless the history was read in detail.
    fixes: list[Fix]
    warnings: list[str]
    left_out: list[LeftOutFile]
    # Whether the branch has commits from before the window.
    has_older_work: bool = False
    filters: Filters = field(default_factory=Filters)
    # For each filter, the names that it could have matched. Empty without filters.
    filter_choices: dict[str, set[str]] = field(default_factory=dict)
    # The repository's, among those that are pooled.
    name: str = "."
    # Those of the window, by number, and the facts about all of them.
    pulls: Sequence[Pull] = ()
    pull_facts: PullFacts = NO_PULLS
    # By id, each fix in the window: whether it has no sure cause.
    fix_commits: Mapping[str, bool] = field(default_factory=dict)
    # Whether the branch's latest commits say that they came in pull requests.
    names_pulls: bool = False


def analyse(
    repo: Repository,
    query: Query,
    progress: Progress | None = None,
    *,
    detail: bool = False,
    pulls: bool = True,
) -> Analysis:
    """In `detail`, each commit comes with its files and with what a survival curve needs."""
    analysis = analyse_in_pool(repo, query, progress, detail=detail, pulls=pulls)
    query.filters.require_matches(
        [analysis.filter_choices], bool(analysis.work or analysis.sessions or analysis.pulls)
    )
    return analysis


def analyse_in_pool(
    repo: Repository,
    query: Query,
    progress: Progress | None = None,
    *,
    detail: bool = False,
    pulls: bool = True,
) -> Analysis:
    """A filter that matches nothing is no error here, as it may in another repository."""
    analysis = _read(repo, query, progress, detail or bool(query.filters.path), pulls)
    return _filtered(analysis, query.filters) if query.filters else analysis


def _read(
    repo: Repository, query: Query, progress: Progress | None, detail: bool, pulls: bool
) -> Analysis:
    config, config_warnings = load_config_with_warnings(repo)
    window = open_window(repo, query)
    all_records = cache(lambda: read_records(repo))
    heads = read_heads(repo) if pulls else None
    # Pull requests are looked for in all of history.
    need = Need(None if heads and heads.tips else window.since, unsure_causes=query.unsure_causes)
    opened = partial(open_index, repo, window.tip.oid, config, window.as_of, all_records)
    with gc_paused(), ExitStack() as stack:
        index = stack.enter_context(opened(need, progress))
        records = all_records().as_of(window.as_of)
        facts = SessionFacts(records)
        costs = session_costs(records, read_entire_usage(repo, config, window.as_of))
        span = with_whole_sessions(index.since(window.since), index, facts, window)
        if not covers(index.database, need := need._replace(position=span.start)):
            index = stack.enter_context(opened(need, progress))
        undos, fixes = index.undos(span), index.fixes(span) if detail else []
        work = read_work(index, span, undos, config, window.known_until, detail)
        sessions = active_sessions(work, facts, index, window, costs)
        if window.until is not None:
            undos = [undo for undo in undos if undo.target.time < window.until]
            fixes = [fix for fix in fixes if fix.target.time < window.until]
        # An undo in the window may be of a commit from the horizon before it.
        reach = None if window.since is None else window.since - config.revert_horizon_days * DAY
        pull_facts, pull_warnings = (
            read_pulls(repo, index, window, config, heads, all_records, progress)
            if heads and heads.tips
            else (NO_PULLS, [])
        )
        return Analysis(
            window,
            config,
            records,
            facts,
            work=[item for item in work if window.scores(item.commit.time)],
            sessions=[s for s in sessions if window.until is None or s.began < window.until],
            undos=[u for u in undos if window.holds(max(u.undone_by.time, u.target.time))],
            fixes=[f for f in fixes if window.holds(max(f.fixed_by.time, f.target.time))],
            warnings=[
                *config_warnings,
                *window.warnings,
                *gap_warnings(index, reach),
                *pull_warnings,
            ],
            left_out=index.left_out_files(window.since),
            has_older_work=index.since(window.since).start > 0,
            pulls=with_outcomes(pull_facts, index, window, config, work, detail),
            pull_facts=pull_facts,
            fix_commits=index.fix_commits(window.since),
            names_pulls=index.names_pulls(),
        )


def _filtered(analysis: Analysis, filters: Filters) -> Analysis:
    def kept(work: Iterable[Work]) -> Iterator[Work]:
        for item in work:
            own = item.of_authors(filters.keeps_author)
            files = [file for file in own.files if filters.keeps_path(file.path)]
            if own.authors and filters.keeps_person(item.commit) and (files or not filters.path):
                yield own.in_files(files)

    sessions = [
        replace(session, work=work)
        for session in analysis.sessions
        if filters.keeps_author(session.author)
        and ((work := tuple(kept(session.work))) or not (filters.author or filters.path))
    ]
    authors = {author for item in analysis.work for author in item.authors}
    authors.update(session.author for session in analysis.sessions)
    authors.update(author for pull in analysis.pulls for author in pull.authors)
    choices = {
        "agent": set(map(agent_name, authors)),
        "model": set(map(model_name, authors)),
        "author": {
            *(contact(item.commit) for item in analysis.work),
            *map(contact, analysis.pulls),
        },
        "path": {path for item in analysis.work for path in item.paths}
        | {path for pull in analysis.pulls for path in pull.paths},
    }
    return replace(
        analysis,
        work=list(kept(analysis.work)),
        sessions=sessions,
        undos=[undo for undo in analysis.undos if filters.keeps(undo.target, undo.paths)],
        fixes=[fix for fix in analysis.fixes if filters.keeps(fix.target, fix.paths)],
        left_out=[file for file in analysis.left_out if filters.keeps_path(file.path)],
        pulls=list(_filtered_pulls(analysis.pulls, filters)),
        filters=filters,
        filter_choices=choices,
    )


def _filtered_pulls(pulls: Iterable[Pull], filters: Filters) -> Iterator[Pull]:
    for pull in pulls:
        if filters.keeps(pull, pull.paths):
            own = replace(pull, authors=tuple(filter(filters.keeps_author, pull.authors)))
            yield own.in_paths(set(filter(filters.keeps_path, own.paths))) if filters.path else own
