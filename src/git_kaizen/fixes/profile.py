"""What is compared between a fix and a commit that may have brought its fault."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from git_kaizen.fixes import vocabulary
from git_kaizen.git.commits import Commit
from git_kaizen.history.delta import FileChange
from git_kaizen.history.message import Message, parse_message
from git_kaizen.history.words import topic


class CommitProfile:
    """Most commits are only passed on the way to a suspect, so each part waits to be asked for."""

    def __init__(self, commit: Commit, files: Sequence[FileChange]) -> None:
        self.commit = commit
        self.files = {file.path: file for file in files}

    @cached_property
    def message(self) -> Message:
        return parse_message(self.commit.message)

    @cached_property
    def title(self) -> str:
        return self.message.subject.title.lower()

    @cached_property
    def text(self) -> str:
        """The title and the start of the body, in lower case."""
        return f"{self.title}\n{self.message.prose.lower()}"

    @cached_property
    def lines_added(self) -> int:
        return sum([file.added for file in self.files.values()])

    @cached_property
    def is_cosmetic(self) -> bool:
        return bool(vocabulary.COSMETIC.find(self.title))

    @cached_property
    def is_rewrite(self) -> bool:
        return bool(vocabulary.REWRITING.find(self.title))

    @cached_property
    def only_tidies(self) -> bool:
        return self.is_cosmetic or bool(vocabulary.RESTRUCTURING.find(self.title))

    @cached_property
    def subject_topic(self) -> frozenset[str]:
        return topic(self.title)

    @cached_property
    def topic(self) -> frozenset[str]:
        return topic(self.text)

    @cached_property
    def says_regression(self) -> bool:
        return bool(vocabulary.REGRESSION.find(self.text))

    @cached_property
    def says_follow_up(self) -> bool:
        return bool(vocabulary.FOLLOW_UP.find(self.text))
