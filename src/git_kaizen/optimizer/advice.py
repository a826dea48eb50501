"""All that the history has to tell an agent."""

from __future__ import annotations

from git_kaizen.optimizer import large_changes, rejections, undone_paths
from git_kaizen.optimizer.lesson import Lesson
from git_kaizen.optimizer.past import Past


def advise(past: Past, agent: str) -> list[Lesson]:
    """The most useful first: what holds for all its work, then for its own, then for anybody's."""
    own = past.changes_of(agent)
    return [
        *large_changes.lessons(own),
        *undone_paths.lessons(past, own),
        *rejections.lessons(past),
    ]
