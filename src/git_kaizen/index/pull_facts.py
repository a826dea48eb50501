"""The facts about pull requests: the last result if nothing has changed, else a new one.

They are kept apart from the branch's index, so that no pull request can move its scores.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping

from git_kaizen.config import Config
from git_kaizen.git.commits import Commit, shallow_commits
from git_kaizen.git.kept_files import read_kept_file
from git_kaizen.git.mailmap import MAILMAP_PATH
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.progress import Progress
from git_kaizen.index.opening import inputs_digest
from git_kaizen.index.reader import Index
from git_kaizen.index.schema import VERSION
from git_kaizen.pulls.facts import PullFacts
from git_kaizen.store.cache import Cache, CacheEntry
from git_kaizen.store.read import RecordSet

_KIND, _KEY = "pulls", "latest"


def read_pull_facts(
    repo: Repository,
    index: Index,
    tip: Commit,
    heads: Mapping[int, str],
    config: Config,
    as_of: float,
    read_records: Callable[[], RecordSet],
    progress: Progress | None = None,
) -> PullFacts:
    """`read_records` gives all records, and is called only if the last result is out of date."""
    mailmap = read_kept_file(repo, MAILMAP_PATH)
    history = tip.oid, heads, mailmap, sorted(shallow_commits(repo))
    cache, inputs = Cache(repo), inputs_digest(repo, config, VERSION, history)
    with Sandbox(repo) as sandbox:
        if stored := cache.get_one(_KIND, _KEY):
            heading, _, facts = stored.partition(b"\n")
            old_inputs, last_seen, first_hidden, absent = json.loads(heading)
            is_current = old_inputs == inputs and last_seen <= as_of < first_hidden
            if is_current and not sandbox.sizes(absent):
                return PullFacts.loads(facts)
        from git_kaizen.index.pull_search import PullReader

        records = read_records()
        reader = PullReader(
            repo, sandbox, config, records.as_of(as_of), index.path_kinds(), mailmap, progress
        )
        found = reader.read(tip, heads, as_of)
        absent = sorted(set(reader.doubtful) - sandbox.sizes(reader.doubtful).keys())
    times = [*reader.times, *records.unchanged_between(as_of)]
    last_seen = max((time for time in times if time <= as_of), default=-math.inf)
    first_hidden = min((time for time in times if time > as_of), default=math.inf)
    heading = json.dumps([inputs, last_seen, first_hidden, absent]).encode()
    cache.put(_KIND, [CacheEntry(_KEY, heading + b"\n" + found.dumps())])
    return found
