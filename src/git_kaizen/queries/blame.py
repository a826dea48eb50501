"""Who wrote each line of this file, or how much of each file in this folder?"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from git_kaizen.errors import BadInput
from git_kaizen.git.blame import blamed_commits
from git_kaizen.git.commits import shallow_commits
from git_kaizen.git.files import files_under, has_uncommitted_changes, path_from_top
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.settings import load_config
from git_kaizen.history.progress import Progress
from git_kaizen.index.coverage import Need
from git_kaizen.index.opening import open_index_now
from git_kaizen.index.reader import Index
from git_kaizen.index.schema import read_note
from git_kaizen.index.writers import Writer, Writers
from git_kaizen.queries.line_ranges import line_numbers

_SHALLOW = "lines are not followed past this shallow clone's edge; run `git fetch --unshallow`"
_PARTIAL = "some lines are not followed, as older objects are missing; clone without --filter"


class Run(NamedTuple):
    """Consecutive lines by one writer, who is None if unknown. Lines count from 1."""

    start: int
    texts: list[str]
    writer: Writer | None


class FileBlame(NamedTuple):
    path: str
    tip: str
    runs: list[Run]
    warnings: list[str]


class Shares(NamedTuple):
    """Non-blank lines by agent, the most first. A line that several share counts for each.

    None stands for the lines that were not followed to a writer.
    """

    path: str
    lines: int
    agents: dict[str | None, int]


class FolderBlame(NamedTuple):
    """`left_out` has the kind of each file that is in no score; or `binary`, or `missing`."""

    tip: str
    total: Shares
    files: list[Shares]
    left_out: dict[str, str]
    warnings: list[str]


def blame(
    repo: Repository,
    typed_path: str,
    revision: str | None,
    ranges: Sequence[str] = (),
    progress: Progress | None = None,
) -> FileBlame | FolderBlame:
    """Without a revision, at HEAD. `ranges` are as `-L` takes them."""
    tip, path = repo.commit(revision or "HEAD"), path_from_top(repo, typed_path)
    if not (blobs := files_under(repo, tip, path)):
        raise BadInput(
            f"no file or folder {path!r} in {revision or 'HEAD'}",
            hint="check the spelling, commit it, or name a revision that has it",
        )
    if path not in blobs:
        if ranges:
            raise BadInput(f"-L needs a file, and {path} is a folder", hint="leave -L out")
        with open_index_now(repo, tip, load_config(repo), Need(), progress) as index:
            return _folder(repo, index, tip, path, blobs)
    (data,) = _contents(repo, blobs)
    if data is None:
        raise BadInput(f"{path} is missing from this partial clone", hint="clone without --filter")
    with open_index_now(repo, tip, load_config(repo), Need(), progress) as index:
        found = _file(repo, index, tip, path, data, ranges)
    if revision is None and has_uncommitted_changes(repo, path):
        found.warnings.append(f"{path} has uncommitted changes; these are its lines at HEAD")
    return found


def _contents(repo: Repository, blobs: Mapping[str, str]) -> Iterator[bytes | None]:
    # In a partial clone itself, git ends at the first object that it may not fetch.
    with Sandbox(repo) as sandbox, ObjectReader(sandbox) as reader:
        for found in reader.read_all(blobs.values()):
            yield found.data if found else None


def _lines(data: bytes) -> list[str]:
    """Cut where git cuts them: at line feeds only."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _file(
    repo: Repository, index: Index, tip: str, path: str, data: bytes, ranges: Sequence[str]
) -> FileBlame:
    writers = Writers(index)
    if writers.is_binary(path, data):
        raise BadInput(
            f"{path} is binary, so it has no lines", hint="`git log` shows who changed it"
        )
    lines = _lines(data)
    numbers = line_numbers(ranges, path, len(lines))
    ids = writers.with_blank_lines(writers.ids(path, lines), lines)
    found = dict(zip(numbers, writers.of([ids[n - 1] for n in numbers]), strict=True))
    unfollowed = [number for number in numbers if not found[number]]
    blamed = blamed_commits(repo, tip, path, unfollowed, across_files=not any(ids))
    # Git gives a shallow clone's edge all that is older.
    commits = {oid: index.find(oid) for oid in set(blamed.values()) - shallow_commits(repo)}
    for number in unfollowed:
        if commit := commits.get(blamed.get(number, "")):
            found[number] = Writer(commit, commit.authors)
    runs = []
    for (_, writer), group in groupby(enumerate(numbers), lambda n: (n[1] - n[0], found[n[1]])):
        own = [number for _, number in group]
        runs.append(Run(own[0], lines[own[0] - 1 : own[-1]], writer))
    return FileBlame(path, tip, runs, _warnings(repo, index, None in found.values()))


def _folder(
    repo: Repository, index: Index, tip: str, path: str, blobs: Mapping[str, str]
) -> FolderBlame:
    writers, files = Writers(index), []
    left_out = {name: kind for name, kind in index.left_out_kinds().items() if name in blobs}
    scored = {name: blob for name, blob in blobs.items() if name not in left_out}
    for name, data in zip(scored, _contents(repo, scored), strict=True):
        if data is None or writers.is_binary(name, data):
            left_out[name] = "missing" if data is None else "binary"
            continue
        lines = _lines(data)
        ids = [n for n, line in zip(writers.ids(name, lines), lines, strict=True) if line.strip()]
        agents: Counter[str | None] = Counter()
        for writer, count in Counter(writers.of(ids)).items():
            for agent in dict.fromkeys(a.agent for a in writer.authors) if writer else [None]:
                agents[agent] += count
        files.append(Shares(name, len(ids), dict(agents.most_common())))
    everyone = sum((Counter(file.agents) for file in files), Counter[str | None]())
    total = Shares(path, sum(file.lines for file in files), dict(everyone.most_common()))
    warnings = _warnings(repo, index, None in everyone and bool(shallow_commits(repo)))
    return FolderBlame(tip, total, files, dict(sorted(left_out.items())), warnings)


def _warnings(repo: Repository, index: Index, has_lost_lines: bool) -> list[str]:
    on_records: list[str] = read_note(index.database, "warnings")
    if not has_lost_lines:
        return on_records
    return [_SHALLOW if shallow_commits(repo) else _PARTIAL, *on_records]
