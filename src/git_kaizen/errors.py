"""The one family of errors. Each has a cause, a cure and an exit code."""

from __future__ import annotations


class KaizenError(Exception):
    """Something failed inside git or git kaizen."""

    exit_code = 4

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause)
        self.hint = hint


class GitError(KaizenError):
    """Git could not be started, failed or did not answer in time."""


class BadInput(KaizenError):
    """An argument, a file or a setting is wrong."""

    exit_code = 2


class Refused(KaizenError):
    """The input is well formed, but a check on it failed."""

    exit_code = 1
