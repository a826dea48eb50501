"""Reading several repositories side by side."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.repository import Repository
from git_kaizen.history.deltas import Progress
from git_kaizen.metrics.analysis import Analysis, analyse
from git_kaizen.metrics.window import Query
from git_kaizen.sync.website import find_website
from git_kaizen.text import read_text
from git_kaizen.workers import cores


@dataclass
class Pool:
    """By name. The best informed analysis comes first: it speaks for commits that others share."""

    analyses: dict[str, Analysis] = field(default_factory=dict)
    repositories: dict[str, Repository] = field(default_factory=dict)
    # One line for each repository that could not be read.
    failures: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [*(f"left out {failure}" for failure in self.failures), *self.repeats]


def read_list(path: Path) -> list[str]:
    """One path a line, from the list's own folder. Empty lines and `#` comments are skipped."""
    folder = path.parent if path.is_file() and path.parent != Path("/dev") else Path()
    lines = [line.strip() for line in read_text(path).split("\n")]
    named = [line.strip('"') for line in lines if line and not line.startswith("#")]
    if not named:
        raise BadInput(f"{path} names no repository", hint="write one path a line")
    return [str(folder / os.path.expanduser(line)) for line in named]


def repository_name(repo: Repository) -> str:
    """`owner/name` on its host, which is the same in every clone; else its folder's name."""
    website = find_website(repo)
    if website:
        return website.project
    return Path(_place(repo)).name.removesuffix(".git") or _place(repo)


def analyse_all(
    paths: Sequence[str], query: Query, jobs: int | None = None, progress: Progress | None = None
) -> Pool:
    """Without paths, the repository that we are in. It fails only if none can be read."""
    pool, errors = Pool(), dict[str, KaizenError]()
    pool.repositories = _open_all(paths, pool.repeats, errors)
    found = []
    for name, result in _analyse_each(pool.repositories, query, jobs, progress):
        if isinstance(result, Analysis):
            found.append((name, result))
        else:
            errors[name] = result
    pool.failures = [f"{name}: {error}" for name, error in sorted(errors.items())]
    if not found:
        first = errors[min(errors)]
        raise first if len(errors) == 1 else type(first)("\n".join(pool.failures), first.hint)
    found.sort(key=lambda p: (-p[1].window.tip.time, -len(p[1].records.stored), p[0]))
    pool.analyses = dict(found)
    if len(found) > 1:
        pool.repeats += _shared(pool.analyses)
    return pool


def _open_all(
    paths: Sequence[str], repeats: list[str], errors: dict[str, KaizenError]
) -> dict[str, Repository]:
    opened: dict[str, tuple[str, Repository]] = {}
    for path in [*paths] if paths else [None]:
        try:
            repo = Repository(path)
            name = repository_name(repo)
        except KaizenError as error:
            errors[path or "."] = error
            continue
        key = os.path.realpath(repo.git_dir)
        if key in opened:
            repeats.append(f"{path} is {name} again; it counts once")
        opened.setdefault(key, (name, repo))
    uses = Counter(name for name, _ in opened.values())
    return {
        name if uses[name] == 1 else os.path.relpath(_place(repo)): repo
        for name, repo in opened.values()
    }


def _place(repo: Repository) -> str:
    return repo.work_tree or repo.git_dir.removesuffix("/.git")


def _analyse_each(
    repositories: Mapping[str, Repository],
    query: Query,
    jobs: int | None,
    progress: Progress | None,
) -> Iterator[tuple[str, Analysis | KaizenError]]:
    workers = min(len(repositories), jobs or cores())
    if workers < 2:
        for name, repo in repositories.items():
            yield name, _attempt(lambda: analyse(repo, query, progress))  # noqa: B023
        return
    from concurrent.futures import ProcessPoolExecutor, as_completed

    executor = ProcessPoolExecutor(workers)
    try:
        names = {executor.submit(analyse, repo, query): name for name, repo in repositories.items()}
        for done, future in enumerate(as_completed(names), 1):
            yield names[future], _attempt(future.result)
            if progress:
                progress(done, len(names))
    finally:
        executor.shutdown(cancel_futures=True)


def _attempt(read: Callable[[], Analysis]) -> Analysis | KaizenError:
    try:
        return read()
    except KaizenError as error:
        return error
    except OSError as error:
        return KaizenError(str(error), "check the path, its permissions and the free disk space")


def _shared(analyses: Mapping[str, Analysis]) -> Iterator[str]:
    holders: dict[str, str] = {}
    for name, analysis in analyses.items():
        tally = Counter(holders.setdefault(item.commit.oid, name) for item in analysis.work)
        for holder, count in tally.items():
            if holder != name:
                yield f"{name} shares {count:,} commit(s) with {holder}; each counts once"
