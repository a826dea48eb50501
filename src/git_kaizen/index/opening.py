"""Open the index for a tip, and bring it up to date first if anything has changed."""

from __future__ import annotations

import hashlib
import json
import math
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict

from git_kaizen.attribution.authorship import foreign_refs
from git_kaizen.config import Config
from git_kaizen.git.commits import shallow_commits
from git_kaizen.git.kept_files import read_kept_file
from git_kaizen.git.mailmap import MAILMAP_PATH
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.fitted import read_weights
from git_kaizen.history.ignored_revisions import IGNORED_REVISIONS_PATH
from git_kaizen.history.progress import Progress
from git_kaizen.index.coverage import Need, covers
from git_kaizen.index.files import IndexFolder
from git_kaizen.index.reader import Index
from git_kaizen.index.schema import VERSION, read_note, write_note
from git_kaizen.store.changes import position
from git_kaizen.store.read import RecordSet, read_records


@contextmanager
def open_index(
    repo: Repository,
    tip: str,
    config: Config,
    as_of: float,
    all_records: Callable[[], RecordSet],
    need: Need,
    progress: Progress | None = None,
) -> Iterator[Index]:
    """`all_records` is called only if the index is out of date."""
    shallow = shallow_commits(repo)
    periods = config.revert_horizon_days, config.fix_horizon_days, config.survival_days
    settings = VERSION, sys.byteorder, sys.version_info[:2], sorted(shallow), read_weights()
    folder = IndexFolder(repo, _digest([*settings, *periods, config.follow_moves]))
    texts = {path: read_kept_file(repo, path) for path in (MAILMAP_PATH, IGNORED_REVISIONS_PATH)}
    inputs = inputs_digest(repo, config, texts)
    with Sandbox(repo) as sandbox:
        database = _current(folder, tip, need, inputs, as_of, sandbox)
        if database is None:
            from git_kaizen.index.growth import Growth

            growth = Growth(repo, sandbox, config, shallow, texts, progress)
            database, needless = growth.grow(folder.files(), tip, need, all_records(), as_of)
            del growth
            write_note(database, "inputs", inputs)
            database.commit()
            folder.save(database, tip, needless)
    with closing(database):
        yield Index(database, need.unsure_causes)


def open_index_now(
    repo: Repository, tip: str, config: Config, need: Need, progress: Progress | None
) -> AbstractContextManager[Index]:
    """With every record that there is, for a question that has no window."""
    now = math.ceil(time.time())
    return open_index(repo, tip, config, now, lambda: read_records(repo), need, progress)


def inputs_digest(repo: Repository, config: Config, *others: object) -> str:
    """It changes with the config, with any record, ours or another tool's, and with the `others`.

    Take it before the records are read, so that one that arrives meanwhile is not missed for good.
    """
    store = position(repo)
    return _digest([asdict(config), store.tips, sorted(store.waiting), foreign_refs(repo), *others])


def _current(
    folder: IndexFolder, tip: str, need: Need, inputs: str, as_of: float, sandbox: Sandbox
) -> sqlite3.Connection | None:
    for file in folder.files():
        if file.tip == tip and (database := file.open()):
            last_seen, first_hidden = read_note(database, "same_records_between")
            if (
                read_note(database, "inputs") == inputs
                and covers(database, need)
                and last_seen <= as_of < first_hidden
                and _has_same_objects(database, sandbox)
            ):
                return database
            database.close()
    return None


def _has_same_objects(database: sqlite3.Connection, sandbox: Sandbox) -> bool:
    """A fetch can bring a blob that was missing, or a commit that a message names."""
    expected: dict[str, bool] = read_note(database, "named_commits")
    expected |= {name: False for (name,) in database.execute("SELECT name FROM absent_objects")}
    present = sandbox.sizes(expected)
    return all((name in present) == was_present for name, was_present in expected.items())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=repr).encode()).hexdigest()[:16]
