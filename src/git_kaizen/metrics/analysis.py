"""Everything that is known about a window of history, before any rate is taken."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from git_kaizen.attribution.authorship import SessionFacts
from git_kaizen.attribution.entire_usage import read_entire_usage
from git_kaizen.config import Config
from git_kaizen.gc_pause import gc_paused
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config_with_warnings
from git_kaizen.history.progress import Progress
from git_kaizen.index.facts import LeftOutFile, Undo
from git_kaizen.index.gaps import gap_warnings
from git_kaizen.index.opening import open_index
from git_kaizen.metrics.sessions import Session, active_sessions, with_whole_sessions
from git_kaizen.metrics.window import Query, Window, open_window
from git_kaizen.metrics.work import Work, read_work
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
    warnings: list[str]
    left_out: list[LeftOutFile]
    # The repository's, among those that are pooled.
    name: str = "."


def analyse(
    repo: Repository, query: Query, progress: Progress | None = None, *, detail: bool = False
) -> Analysis:
    """In `detail`, each commit comes with its files and with what a survival curve needs."""
    config, config_warnings = load_config_with_warnings(repo)
    window = open_window(repo, query)
    all_records = cache(lambda: read_records(repo))
    with (
        gc_paused(),
        open_index(repo, window.tip.oid, config, window.as_of, all_records, progress) as index,
    ):
        records = all_records().as_of(window.as_of)
        facts = SessionFacts(records)
        costs = session_costs(records, read_entire_usage(repo, config, window.as_of))
        span = with_whole_sessions(index.since(window.since), index, facts, window)
        undos = index.undos(span)
        work = read_work(index, span, undos, config, window.as_of, detail)
        # An undo in the window may be of a commit from the horizon before it.
        reach = None if window.since is None else window.since - config.revert_horizon_days * DAY
        return Analysis(
            window,
            config,
            records,
            facts,
            work=[item for item in work if window.holds(item.commit.time)],
            sessions=active_sessions(work, facts, index, window, costs),
            undos=[u for u in undos if window.holds(max(u.undone_by.time, u.target.time))],
            warnings=[*config_warnings, *window.warnings, *gap_warnings(index, reach)],
            left_out=index.left_out_files(window.since),
        )
