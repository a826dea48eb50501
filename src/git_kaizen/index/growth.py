"""Bring an index from any earlier state to a new tip, keeping every fact that still holds."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial

from git_kaizen.attribution.authorship import Authorship
from git_kaizen.config import Config
from git_kaizen.fixes.finder import said_fixes
from git_kaizen.git.commits import read_commits
from git_kaizen.git.mailmap import MAILMAP_PATH
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.cache import Cache
from git_kaizen.history.changes import Changes
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.history.ignored_revisions import (
    IGNORED_REVISIONS_PATH,
    as_reformatting,
    listed_revisions,
)
from git_kaizen.history.naming import Namer
from git_kaizen.history.progress import Progress
from git_kaizen.index import author_rows, commit_rows, credit_rows, fix_rows, line_rows, undo_rows
from git_kaizen.index.files import IndexFile
from git_kaizen.index.path_rows import KnownPaths
from git_kaizen.index.schema import (
    COMMIT_TABLES,
    FINDER_TABLES,
    forget_from,
    insert,
    new_database,
    replace_all,
    write_note,
)
from git_kaizen.store.read import RecordSet
from git_kaizen.text import DAY
from git_kaizen.undo.finder import Found, UndoSearch
from git_kaizen.workers import Worker, cores

# Commits. With more, the worker's copy of the history would take too much memory.
_WORTH_A_WORKER = range(500, 40_000)
# As a share of the commits.
_MANY_FIXES = 0.2


class Growth:
    def __init__(
        self,
        repo: Repository,
        sandbox: Sandbox,
        config: Config,
        shallow: set[str],
        texts: Mapping[str, str],
        progress: Progress | None,
    ) -> None:
        """`texts` are the files that the repository keeps for git, by path."""
        self._formatting = listed_revisions(texts[IGNORED_REVISIONS_PATH])
        self._mailmap = texts[MAILMAP_PATH]
        self._repo, self._sandbox, self._config = repo, sandbox, config
        self._shallow, self._progress = shallow, progress
        self._cache = Cache(repo)
        self._deltas = Deltas(sandbox, self._cache, shallow)
        self._horizon = config.revert_horizon_days * DAY
        self._fix_horizon = config.fix_horizon_days * DAY

    def grow(
        self, files: Sequence[IndexFile], tip: str, records: RecordSet, as_of: float
    ) -> tuple[sqlite3.Connection, IndexFile | None]:
        """The new index, in memory, and the file that it makes needless."""
        self._graph = graph = Graph(read_commits(self._repo, [tip]))
        self._records = records.as_of(as_of)
        self._database = database = new_database()
        kept, base = self._copy_best(files)
        kept = min(kept, commit_rows.first_with_new_objects(database, self._sandbox, kept))
        forget_from(database, COMMIT_TABLES, kept)
        new = commit_rows.with_own_change(graph, kept)
        self._deltas.load(new, self._progress, meanwhile=partial(self._read_messages, kept))
        commit_rows.write(database, graph, kept, self._deltas.by_id, self._shallow, self._sandbox)

        paths = KnownPaths(database, self._sandbox, graph.commits[-1].tree, self._config)
        unchanged = min(kept, paths.first_treated_otherwise(), self._first_with_other_facts())
        paths.write()
        start = line_rows.resume_position(database, unchanged)
        forget_from(database, FINDER_TABLES, start)
        authorship, hands = self._authorship, self._hands
        if start < len(graph.commits):
            self._run_finders(start, paths)
        credit_rows.write(database, graph, authorship, self._deltas)
        undo_rows.write_statuses(database, graph, hands.are_same, self._horizon)
        fix_rows.write_statuses(database, graph, hands.are_same, self._fix_horizon)
        write_note(database, "named_commits", self._namer.objects)
        write_note(database, "same_records_between", records.unchanged_between(as_of))
        return database, base if base and base.tip in graph.by_id else None

    def _copy_best(self, files: Sequence[IndexFile]) -> tuple[int, IndexFile | None]:
        """Start from the file that shares most commits with the branch; also give how many."""
        most, best, source = 0, None, None
        for file in files:
            if database := file.open():
                if (shared := commit_rows.shared_commits(database, self._graph)) > most:
                    most, best, source, database = shared, file, database, source
                if database:
                    database.close()
        if source:
            with closing(source):
                source.backup(self._database)
        return most, best

    def _read_messages(self, start: int) -> None:
        """All that needs no patch, which is done while git makes the patches."""
        self._namer.namings(start)
        self._said_fixes = said_fixes(self._graph, start), start
        self._authorship = Authorship(
            self._repo, self._sandbox, self._config, self._records, self._graph.by_id
        )
        self._hands = author_rows.Hands(self._authorship, self._graph, self._sandbox, self._mailmap)
        self._hands.write(self._database)

    @cached_property
    def _namer(self) -> Namer:
        rewrites = defaultdict(list)
        for link in self._records.of_kind("link"):
            for source in link.fields["sources"]:
                rewrites[source].append(link.fields["commit"])
        return Namer(self._sandbox, self._graph, rewrites)

    def _first_with_other_facts(self) -> int:
        """The first commit of which the clone or the records now say something else."""
        now = {self._graph.position[oid]: text for oid, text in self._namer.outside_facts().items()}
        for oid in self._formatting & self._graph.by_id.keys():
            now[self._graph.position[oid]] = now.get(self._graph.position[oid], "") + "formatting"
        before = dict(self._database.execute("SELECT * FROM outside_facts"))
        replace_all(self._database, "outside_facts", now.items())
        changed = (position for position, _ in now.items() ^ before.items())
        return min(changed, default=len(self._graph.commits))

    def _run_finders(self, start: int, paths: KnownPaths) -> None:
        database, graph, deltas = self._database, self._graph, self._deltas
        earlier = undo_rows.read_pairs(database, graph)
        search = UndoSearch(graph, start, earlier, self._namer.namings(start), self._horizon)
        deltas.load([*commit_rows.with_own_change(graph, start), *search.commits_needed()])
        numbers, kinds = paths.covering(deltas.by_id.values())
        formatted = {
            oid: as_reformatting(deltas.by_id[oid])
            for oid in self._formatting & deltas.by_id.keys()
        }
        changes = Changes(deltas.by_id | formatted, numbers, kinds)

        def find_undos() -> list[Found]:
            return [search.run(changes, kinds, self._sandbox, self._cache)]

        past = partial(fix_rows.IndexedPast, database, graph, deltas, self._formatting)
        newest, read_from = self._said_fixes
        fixes = said_fixes(graph, start, read_from) + newest

        def find_fixes() -> Iterator[fix_rows.CauseRow]:
            deltas.save()
            return fix_rows.find(
                graph, start, fixes, past, kinds.kinds, self._namer, self._fix_horizon
            )

        apart = len(graph.commits) - start in _WORTH_A_WORKER
        # Tracing many fixes takes as long as the other two together, so it must not share a core.
        has_room = cores() > 2 or len(fixes) < _MANY_FIXES * (len(graph.commits) - start)
        with (
            Worker(find_fixes, apart) as fix_worker,
            Worker(find_undos, apart and has_room) as worker,
        ):
            followed = line_rows.follow_lines(database, graph, start, changes, kinds, self._config)
            (found,) = worker.results()
            line_rows.write(database, graph, start, changes, kinds, followed, found.restored_lines)
            undo_rows.write_found(database, graph, found)
            insert(database, "causes", list(fix_worker.results()))
