"""What an agent is told before it works."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from git_kaizen.capture.briefs import NEW_AGENT
from git_kaizen.executions.memory import read_memory
from git_kaizen.git.repository import Repository
from git_kaizen.index.facts import Undo
from git_kaizen.metrics.filters import Filters
from git_kaizen.metrics.profiles import AgentProfile, Profiles
from git_kaizen.optimizer.lesson import Lesson
from git_kaizen.optimizer.past import Past, read_past
from git_kaizen.optimizer.undone_paths import advise
from git_kaizen.store.executions import is_plain_name

_MOST_UNDONE = 5


@dataclass(frozen=True)
class Brief:
    """The paths of `undone` are today's. `wanted` are the files that were asked for, if any."""

    profile: AgentProfile
    since: str | None
    memory: str | None
    lessons: list[Lesson]
    undone: list[Undo]
    wanted: Sequence[str]


def make_brief(
    profile: AgentProfile,
    past: Past,
    since: str | None,
    memory: str | None,
    wanted: Sequence[str] = (),
) -> Brief:
    """`wanted` are files, folders or patterns."""
    lessons = advise(past, profile.agent)
    lessons = [one for one in lessons if concerns(wanted, one.paths)]
    undone = [replace(undo, paths=tuple(past.today(undo.paths))) for undo in profile.undone]
    undone = [undo for undo in undone if not wanted or concerns(wanted, undo.paths)]
    return Brief(profile, since, memory, lessons, undone[:_MOST_UNDONE], wanted)


def concerns(wanted: Sequence[str], files: Sequence[str]) -> bool:
    return any(map(Filters(path=tuple(wanted)).keeps_path, files))


def hook_briefs(
    repo: Repository, profiles: Profiles, quotes: Mapping[str, str]
) -> dict[str, Brief]:
    """For each known agent, each tool of `quotes`, and a new agent."""
    past = read_past(repo, profiles.whole.analyses)
    briefs = {NEW_AGENT: make_brief(profiles.of(NEW_AGENT), past, profiles.since, None)}
    for agent in filter(is_plain_name, sorted({*profiles.agents(), *quotes})):
        memory = read_memory(repo, agent) if "all" in quotes.values() else None
        briefs[agent] = make_brief(profiles.of(agent), past, profiles.since, memory)
    return briefs
