"""The demo's commits: the sessions' work, its rework, and the maintainer's undos."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from random import Random

from git_kaizen.demo.cast import DELAYS, PAUSE, DemoSession
from git_kaizen.demo.code import Codebase, Function
from git_kaizen.git.invented import InventedHistory
from git_kaizen.text import DAY

_MAINTAINER = "Demo maintainer <maintainer@example.com>"
OPERATOR = "Demo operator <operator@example.com>"
_REWORK_AFTER = 2 * DAY


def invent_history(
    chance: Random, runs: list[DemoSession], tip: int, first_files: dict[str, str]
) -> InventedHistory:
    """Also fills in each run's `made`."""
    author = _Author(chance)
    start = runs[0].start - DAY
    author.history.commit(first_files, "Start the synthetic demo", _MAINTAINER, start)
    acts: list[tuple[int, Callable[[int], None]]] = []
    for run in runs:
        acts += [(run.start + n * PAUSE, partial(author.work, run)) for n in range(run.commits)]
        for step, delay in enumerate(DELAYS[run.story] if run.story else ()):
            act = author.reland if step else author.undo
            acts.append((run.start + int(delay * DAY), partial(act, run)))
    for time, act_at in sorted(acts, key=lambda pair: pair[0]):
        act_at(time)
    author.history.commit({"VERSION": "1.0\n"}, "Release 1.0", _MAINTAINER, tip)
    return author.history


class _Author:
    def __init__(self, chance: Random) -> None:
        self.history = InventedHistory()
        self._chance, self._code = chance, Codebase(chance)
        self._to_rework: deque[tuple[int, Function]] = deque()
        # For each run with a story: the function at stake, and the commit that undid it.
        self._stakes: dict[DemoSession, Function] = {}
        self._reverts: dict[DemoSession, str] = {}

    def work(self, run: DemoSession, time: int) -> None:
        if run.story == "self" and len(run.made) == 1:
            files, message = self._code.remove(self._stakes[run]), self._revert_message(run)
        elif run.idle:
            note = f"Session {run.id} looked around and changed no code.\n"
            files, message = {f"notes/{run.id}.md": note}, "Leave a note"
        elif run.adds_tests:
            test = self._code.invent_test()
            files, message = self._code.add(test), f"Add {test.name}"
        else:
            files, message = self._feature(run, time)
        run.made.append(self.history.commit(files, message, OPERATOR, time))

    def undo(self, run: DemoSession, time: int) -> None:
        function, message = self._stakes[run], self._revert_message(run)
        if run.story == "unconfirmed":
            files = {"TODO.md": f"- Take out {function.name}: the revert had conflicts.\n"}
        elif run.story == "partial":
            files = self._code.trim(function)
        else:
            files = self._code.remove(function)
        if run.story == "silent":
            message = f"Tidy up {function.path.split('/')[1]}"
        self._reverts[run] = self.history.commit(files, message, _MAINTAINER, time)

    def reland(self, run: DemoSession, time: int) -> None:
        function = self._stakes[run]
        message = f'Reapply "Add {function.name}"\n\nThis reverts commit {self._reverts[run]}.'
        self.history.commit(self._code.add(function), message, _MAINTAINER, time)

    def _feature(self, run: DemoSession, time: int) -> tuple[dict[str, str], str]:
        function = self._code.invent()
        files, message = self._code.add(function), f"Add {function.name}"
        if run.story and not run.made:
            self._stakes[run] = function
            return files, message
        if self._to_rework and self._to_rework[0][0] <= time:
            old = self._to_rework.popleft()[1]
            files |= self._code.rework(old)
            message = f"Fix a wrong limit in {old.name} and add {function.name}"
            message += "\n\nThe limit caused errors in large orders."
        if self._chance.random() < run.reworked:
            self._to_rework.append((time + _REWORK_AFTER, function))
        return files, message

    def _revert_message(self, run: DemoSession) -> str:
        return f'Revert "Add {self._stakes[run].name}"\n\nThis reverts commit {run.made[0]}.'
