"""Reading several repositories side by side."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path

from git_kaizen.config import CONFIG_PATH, Config
from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import Analysis, analyse_in_pool
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.sync.website import find_website
from git_kaizen.text import read_text
from git_kaizen.workers import cores


@dataclass(frozen=True)
class Repositories:
    """Without `paths`, the one that we are in. `jobs` of them are read at a time."""

    paths: Sequence[str] = ()
    jobs: int | None = None


@dataclass(frozen=True)
class Pool:
    """The best informed analysis comes first: it speaks for commits that others share."""

    analyses: list[Analysis]
    repositories: dict[str, Repository]
    # False if a repository could not be read.
    complete: bool
    warnings: list[str]
    # What was asked for.
    query: Query
    paths: Sequence[str]

    @cached_property
    def whole(self) -> Slice:
        return Slice.whole(self.analyses)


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


def read_pool(
    wanted: Repositories, query: Query, progress: Progress | None = None, *, detail: bool = False
) -> Pool:
    """It fails only if no repository can be read."""
    repeats, errors, found = list[str](), dict[str, KaizenError](), []
    repositories = _open_all(wanted.paths, repeats, errors)
    read = partial(analyse_in_pool, query=query, detail=detail)
    for name, result in _analyse_each(repositories, read, wanted.jobs, progress):
        if isinstance(result, Analysis):
            found.append(replace(result, name=name))
        else:
            errors[name] = result
    failures = [f"{name}: {error}" for name, error in sorted(errors.items())]
    if not found:
        first = errors[min(errors)]
        raise first if len(errors) == 1 else type(first)("\n".join(failures), first.hint)
    any_kept = any(one.work or one.sessions for one in found)
    query.filters.require_matches([one.filter_choices for one in found], any_kept)
    found.sort(key=lambda one: (-one.window.tip.time, -len(one.records.stored), one.name))
    warnings = [*(f"left out {failure}" for failure in failures), *repeats]
    if len(found) > 1:
        warnings += [*_shared(found), *_unlike_settings(found)]
    return Pool(found, repositories, not failures, warnings, query, wanted.paths)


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
    read: Callable[..., Analysis],
    jobs: int | None,
    progress: Progress | None,
) -> Iterator[tuple[str, Analysis | KaizenError]]:
    workers = min(len(repositories), jobs or cores())
    if workers < 2:
        for name, repo in repositories.items():
            yield name, _attempt(partial(read, repo, progress=progress))
        return
    from concurrent.futures import ProcessPoolExecutor, as_completed

    executor = ProcessPoolExecutor(workers)
    try:
        names = {executor.submit(read, repo): name for name, repo in repositories.items()}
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


def _shared(analyses: Sequence[Analysis]) -> Iterator[str]:
    holders: dict[str, str] = {}
    for name, analysis in ((one.name, one) for one in analyses):
        tally = Counter(holders.setdefault(item.commit.oid, name) for item in analysis.work)
        for holder, count in tally.items():
            if holder != name:
                yield f"{name} shares {count:,} commit(s) with {holder}; each counts once"


def _unlike_settings(analyses: Sequence[Analysis]) -> Iterator[str]:
    """Settings that change what a figure means, and on which the repositories disagree."""
    for setting in (field.name for field in fields(Config) if field.metadata.get("defines_scores")):
        users: dict[str, list[str]] = {}
        for analysis in sorted(analyses, key=lambda one: one.name):
            value = str(getattr(analysis.config, setting)).lower()
            users.setdefault(value, []).append(analysis.name)
        if len(users) > 1:
            listed = "; ".join(
                f"{value} in {', '.join(names[:3])}" for value, names in users.items()
            )
            yield (
                f"the repositories differ in `{setting}` ({listed}), so their figures measure "
                f"different things; give it one value in each {CONFIG_PATH}"
            )
