"""Everything that is known about a window of history, before any rate is taken."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from git_kaizen.attribution.author import Author, session_ids
from git_kaizen.attribution.authorship import Authorship, SessionFacts
from git_kaizen.config import Config
from git_kaizen.gc_pause import without_collector
from git_kaizen.git.commits import Commit
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.settings import load_config
from git_kaizen.history.deltas import Progress
from git_kaizen.lines.survival import Fate
from git_kaizen.metrics.window import Query, Window, open_window
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet, read_records
from git_kaizen.text import DAY
from git_kaizen.undo.history import History
from git_kaizen.undo.pairs import Undo


@dataclass(frozen=True, slots=True)
class Lines:
    """A commit's lines that count. `surviving` is None until they have had their time."""

    added: int
    surviving: int | None
    landed: int
    # Who removed how many in that time, the most first.
    removed_by: tuple[tuple[Commit, int], ...]
    # Lines that its own session replaced in that time. They are not among `added`.
    replaced: int
    # Some or all of its files could not be read. If that leaves no line, `surviving` is None.
    unread: bool
    # For survival curves, at any age: (seconds after landing, lines, whether they count as
    # removed; if not, their own session replaced them or they were lost from sight).
    departures: tuple[tuple[int, int, bool], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    """A non-merge commit. It has `matured` once the revert horizon has passed."""

    commit: Commit
    authors: tuple[Author, ...]
    # False at the edge of a shallow clone, or without its trees: nobody can tell if it was undone.
    readable: bool
    touches_code: bool
    paths: tuple[str, ...]
    matured: bool
    lines: Lines
    undos: tuple[Undo, ...] = ()

    @property
    def reverted(self) -> bool:
        return bool(self.undos) and any(undo.status == "counted" for undo in self.undos)


@dataclass(frozen=True, slots=True, eq=False)
class Session:
    """`work` is all that was read of its commits, also those before the window."""

    id: str
    author: Author
    began: float
    ended: float
    work: tuple[Work, ...]
    records: tuple[Record, ...]
    # False if its commits are on other branches, or if only imports and others' events know it.
    commits_known: bool


@dataclass(frozen=True, eq=False)
class Analysis:
    """`work` and `sessions` are those of the window, oldest first; so are `undos`."""

    window: Window
    config: Config
    records: RecordSet
    work: list[Work]
    sessions: list[Session]
    undos: list[Undo]
    # For every commit that was read: merges and undos' targets too.
    commits: dict[str, Commit]
    authorship: Authorship
    warnings: list[str]


def analyse(repo: Repository, query: Query, progress: Progress | None = None) -> Analysis:
    config = load_config(repo)
    window = open_window(repo, query)
    with without_collector(), Sandbox(repo) as sandbox:
        records = read_records(repo).as_of(window.as_of)
        rewrites = defaultdict(list)
        for link in records.of_kind("link"):
            for source in link.fields["sources"]:
                rewrites[source].append(link.fields["commit"])
        history = History(repo, sandbox, window.tip.oid, window.since, config, rewrites, progress)
        authorship = Authorship(repo, sandbox, config, records, history.commits)
        with history.finding_undos(authorship.same_hand) as found:
            work = list(_work(history, authorship, window, config))
            undos = list(found)
        work = _with_undos(work, undos)
        sessions = _sessions(work, authorship.facts, history, window)
    return Analysis(
        window,
        config,
        records,
        work=[item for item in work if window.holds(item.commit.time)],
        sessions=sessions,
        undos=[u for u in undos if window.holds(max(u.undone_by.time, u.target.time))],
        commits=history.commits,
        authorship=authorship,
        warnings=[*window.warnings, *history.warnings(), *records.warnings, *authorship.warnings],
    )


def _work(
    history: History, authorship: Authorship, window: Window, config: Config
) -> Iterator[Work]:
    for fate in history.fates():
        oid, commit = fate.oid, history.commits[fate.oid]
        paths = [file.path for file in history.changes.files(oid)]
        yield Work(
            commit,
            authorship.of(commit),
            readable=oid in history.changes.deltas,
            touches_code=not history.paths.code.isdisjoint(paths),
            paths=tuple(map(os.fsdecode, paths)),
            matured=window.as_of - commit.time >= config.revert_horizon_days * DAY,
            lines=_lines(fate, history, authorship, config.survival_days * DAY, window.as_of),
        )


def _with_undos(work: list[Work], undos: list[Undo]) -> list[Work]:
    against = defaultdict(list)
    for undo in undos:
        against[undo.target.oid].append(undo)
    return [
        replace(item, undos=tuple(own)) if (own := against.get(item.commit.oid)) else item
        for item in work
    ]


def _lines(
    fate: Fate, history: History, authorship: Authorship, period: int, as_of: float
) -> Lines:
    added, replaced, departures = fate.added, 0, []
    removed_by: Counter[Commit] = Counter()
    commit, unread = history.commits[fate.oid], history.changes.is_unread(fate.oid)
    has_session = bool(fate.removals and session_ids(authorship.of(commit)))
    for (age, oid), count in fate.removals.items():
        remover = history.commits[oid] if oid else None
        own = has_session and remover is not None and authorship.same_session(commit, remover)
        counts = remover is not None and not own
        if age <= period and not counts:
            added -= count
            replaced += count if own else 0
        elif count:
            departures.append((age, count, counts))
            if remover and age <= period:
                removed_by[remover] += count
    known = as_of - fate.landed >= period and (added or not unread)
    surviving = added - removed_by.total() if known else None
    removers = tuple(removed_by.most_common()) if removed_by else ()
    return Lines(added, surviving, fate.landed, removers, replaced, unread, tuple(departures))


def _sessions(
    work: Sequence[Work], facts: SessionFacts, history: History, window: Window
) -> list[Session]:
    """Those that were active in the window, in the order in which they began."""
    made: defaultdict[str, list[Work]] = defaultdict(list)
    for item in work:
        for session in session_ids(item.authors):
            made[session].append(item)
    sessions = []
    for session in made.keys() | facts.records.keys():
        own, records = made.get(session, []), facts.records.get(session, [])
        claims = [r for r in records if r.claims_authorship and r.time <= window.as_of]
        elsewhere = bool(claims) and not own and not _merged(claims, history)
        # A commit's date is the branch's own clock, so it outranks that of its record.
        dated = [r for r in records if r.kind != "commit" or not (own or elsewhere)]
        moments: list[float] = [item.commit.time for item in own]
        moments += [record.time for record in dated if record.time <= window.as_of]
        if not moments or not window.holds(max(moments)):
            continue
        if own:
            author = next(a for a in own[0].authors if a.session_id == session)
        else:
            author = facts.of_session(session)
        first_hand = (r.kind != "event" and r.fields.get("imported") is not True for r in records)
        known = bool(own) or (any(first_hand) and not elsewhere)
        sessions.append(
            Session(session, author, min(moments), max(moments), tuple(own), tuple(records), known)
        )
    return sorted(sessions, key=lambda session: (session.began, session.id))


def _merged(claims: list[Record], history: History) -> bool:
    """Whether a session without work of its own here at least made a merge on this branch."""
    return any(holder in history.commits for claim in claims for holder in claim.holders)
