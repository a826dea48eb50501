"""The ways to split work into groups. Each is declared here and nowhere else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from git_kaizen.attribution.author import UNKNOWN, Author, shown_name
from git_kaizen.errors import BadInput
from git_kaizen.history.kinds import SCORED
from git_kaizen.metrics.filters import folder_of, model_name
from git_kaizen.metrics.pulls import Pull
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.work import Work
from git_kaizen.records import timestamp
from git_kaizen.text import DAY, nearest

_FIRST_MONDAY = 4 * DAY
# Takes the whole, and the `KEY` of a dimension that has one.
Split = Callable[[Slice, str], dict[str, Slice]]


@dataclass(frozen=True)
class Dimension:
    name: str
    split: Split
    takes_key: bool = False
    # Whether the work must be read in detail.
    needs_files: bool = False
    # Whether its groups are spans of time, and so are listed in the order of their names.
    is_time: bool = False
    # What is not known of the work in the group `unknown`, if there can be one and it has no key.
    lacks: str = ""
    # What one of its groups is, if one could choose between them and it has no key.
    choice: str = ""

    @property
    def usage(self) -> str:
        return f"{self.name}:KEY" if self.takes_key else self.name


def _by_author(value: Callable[[Author, str], str | None]) -> Split:
    """A commit that several groups share is once in each, with the lines that each wrote."""

    def split(whole: Slice, key: str) -> dict[str, Slice]:
        def name(author: Author) -> str:
            return value(author, key) or (UNKNOWN if author.is_agent else author.agent)

        def part(item: Work, group: str) -> Work:
            return item.of_authors(lambda author: name(author) == group)

        groups: defaultdict[str, Slice] = defaultdict(whole.empty_part)
        names: dict[tuple[Author, ...], set[str]] = {}
        for item in whole.work:
            if (own := names.get(item.authors)) is None:
                own = names[item.authors] = set(map(name, item.authors))
            for group in own:
                groups[group].work.append(part(item, group) if len(own) > 1 else item)
        for session in whole.sessions:
            groups[name(session.author)].sessions.append(session)
        for author, record in whole.executions:
            groups[name(author)].executions.append((author, record))
        for pull in whole.pulls:
            for group in set(map(name, pull.authors)):
                groups[group].pulls.append(pull)
        return dict(groups)

    return split


def _by_work(
    parts: Callable[[Work, Slice], Mapping[str, Work]],
    pull_parts: Callable[[Pull, Slice], Mapping[str, Pull]],
) -> Split:
    """A session, with its executions, is in each group that has some of its work."""

    def split(whole: Slice, _key: str) -> dict[str, Slice]:
        groups: defaultdict[str, Slice] = defaultdict(whole.empty_part)
        for item in whole.work:
            for name, part in parts(item, whole).items():
                groups[name].work.append(part)
        of_session: dict[str | None, list[str]] = {}
        for session in whole.sessions:
            own = defaultdict(list)
            for item in session.work:
                for name, part in parts(item, whole).items():
                    own[name].append(part)
            of_session[session.id] = [name for name in own if name in groups]
            for name in of_session[session.id]:
                groups[name].sessions.append(replace(session, work=tuple(own[name])))
        for author, record in whole.executions:
            for name in of_session.get(author.session_id, ()):
                groups[name].executions.append((author, record))
        for pull in whole.pulls:
            for name, own_part in pull_parts(pull, whole).items():
                groups[name].pulls.append(own_part)
        return dict(groups)

    return split


def _by_file(name_of: Callable[[str, str, Slice], str]) -> Split:
    """`name_of` takes a path and its kind. Files that no score counts are in no group."""

    def parts(item: Work, whole: Slice) -> dict[str, Work]:
        files = defaultdict(list)
        for file in item.files:
            if file.kind in SCORED:
                files[name_of(file.path, file.kind, whole)].append(file)
        return item.split_by_files(files)

    def pull_parts(pull: Pull, whole: Slice) -> dict[str, Pull]:
        paths = defaultdict(set)
        for kind in SCORED:
            for path in pull.files.get(kind, ()):
                paths[name_of(path, kind, whole)].add(path)
        return pull.split_by_paths(paths)

    return _by_work(parts, pull_parts)


def _folder(path: str, _kind: str, whole: Slice) -> str:
    """The folder at the top, or just below the one that `--path` names. `.` is the top itself."""
    named = (folder_of(wanted) for wanted in whole.analyses[0].filters.path)
    above = max((folder for folder in named if path.startswith(folder)), default="", key=len)
    below, slash, _ = path.removeprefix(above).partition("/")
    return above + below if slash else above.removesuffix("/") or "."


def _by_time(name_of: Callable[[float], str]) -> Split:
    def split(whole: Slice, _key: str) -> dict[str, Slice]:
        groups: defaultdict[str, Slice] = defaultdict(whole.empty_part)
        for item in whole.work:
            groups[name_of(item.commit.time)].work.append(item)
        for session in whole.sessions:
            groups[name_of(session.began)].sessions.append(session)
        for author, record in whole.executions:
            groups[name_of(record.time)].executions.append((author, record))
        for pull in whole.pulls:
            groups[name_of(pull.time)].pulls.append(pull)
        return dict(groups)

    return split


def week_start(time: float) -> int:
    """The start of its Monday, in UTC."""
    return int(time - (time - _FIRST_MONDAY) % (7 * DAY))


def _by_repository(whole: Slice, _key: str) -> dict[str, Slice]:
    return {analysis.name: Slice.whole([analysis]) for analysis in whole.analyses}


DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        Dimension(
            "agent", _by_author(lambda author, _: author.agent), lacks="agent", choice="agent"
        ),
        Dimension(
            "flavor", _by_author(lambda author, _: author.flavor), lacks="tool", choice="tool"
        ),
        Dimension(
            "model", _by_author(lambda author, _: model_name(author)), lacks="model", choice="model"
        ),
        Dimension("session", _by_author(lambda author, _: author.session_id), lacks="session"),
        Dimension(
            "author",
            _by_work(
                lambda item, _: {item.commit.person.name or UNKNOWN: item},
                lambda pull, _: {pull.person.name or UNKNOWN: pull},
            ),
            lacks="author",
            choice="author",
        ),
        Dimension("path", _by_file(_folder), needs_files=True),
        Dimension("kind", _by_file(lambda _path, kind, _: kind), needs_files=True),
        Dimension("week", _by_time(lambda time: timestamp(week_start(time))[:10]), is_time=True),
        Dimension("month", _by_time(lambda time: timestamp(time)[:7]), is_time=True),
        Dimension("repo", _by_repository),
        Dimension("label", _by_author(lambda a, key: dict(a.labels).get(key)), takes_key=True),
    )
}


def dimension_usages() -> list[str]:
    return [dimension.usage for dimension in DIMENSIONS.values()]


def dimension_named(by: str) -> Dimension:
    """`by` is a dimension's name, with its key if it takes one."""
    name, colon, key = by.partition(":")
    found = DIMENSIONS.get(name)
    if not found or not found.takes_key == bool(key) == bool(colon):
        raise BadInput(f"cannot group by {by!r}", nearest(by, dimension_usages()))
    return found


def shown_group(name: str, by: str) -> str:
    """A group's name for people, such as `unknown model`."""
    lacks = by.partition(":")[2] or dimension_named(by).lacks
    return shown_name(name, lacks) if lacks else name


def split(whole: Slice, by: str) -> dict[str, Slice]:
    return dimension_named(by).split(whole, by.partition(":")[2])
