"""One reading of a branch: its commits, their changes, and what their messages name."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from git_kaizen.config import Config
from git_kaizen.git.commits import Commit, read_commits, read_history, shallow_commits
from git_kaizen.git.patches import MAX_FILE_BYTES
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay
from git_kaizen.history.cache import Cache
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import MISSING, TOO_LARGE
from git_kaizen.history.deltas import MAX_PATCH_LINES, Deltas, Progress
from git_kaizen.history.graph import Graph
from git_kaizen.history.paths import sort_paths
from git_kaizen.lines.survival import Fate, Tracker
from git_kaizen.text import DAY
from git_kaizen.undo.claims import read_claims
from git_kaizen.undo.declared import DeclaredUndos, line_evidence
from git_kaizen.undo.naming import Naming, Rewrites, resolve_claims
from git_kaizen.undo.pairs import Undo
from git_kaizen.undo.rework import without_rework
from git_kaizen.undo.silent import SilentUndos
from git_kaizen.undo.status import Relands, SameHand, with_statuses
from git_kaizen.workers import Worker

_NAMED_IN_A_WARNING = 3
# Commits. With more, the worker's copy of the history would take too much memory.
_WORTH_A_WORKER = range(500, 40_000)


class History:
    """Covers the commits since a time, and the horizon before it, where their targets lie."""

    def __init__(
        self,
        repo: Repository,
        sandbox: Sandbox,
        tip: str,
        since: float | None,
        config: Config,
        rewrites: Rewrites,
        progress: Progress | None = None,
    ) -> None:
        self._config, self._sandbox, self._cache = config, sandbox, Cache(repo)
        self._horizon = config.revert_horizon_days * DAY
        start = None if since is None else since - self._horizon
        commits, cut_short = read_history(repo, tip, start)
        self.graph = Graph(commits)
        self.commits = dict(self.graph.by_id)
        self._namings: dict[str, list[Naming]] = {}
        self._deltas = Deltas(sandbox, self._cache)
        shallow, mainline = shallow_commits(repo), {step.oid for step in self.graph.mainline}
        own = [c for c in commits if len(c.parents) < 2 or c.oid in mainline]
        self._wanted = [commit for commit in own if commit.oid not in shallow]

        def follow_messages() -> None:
            said = ((c.oid, read_claims(c.message)) for c in commits if len(c.parents) == 1)
            claims = {oid: listed for oid, listed in said if listed}
            self._namings = resolve_claims(repo, sandbox, self.graph, cut_short, claims, rewrites)
            # They can name a commit from before the window, or a merge off the first-parent line.
            if named := sorted(self._named() - {commit.oid for commit in own}):
                others = read_commits(repo, named, "--no-walk")
                self.commits |= {commit.oid: commit for commit in others}
                others = [commit for commit in others if commit.oid not in shallow]
                self._wanted = self._wanted + others
                self._deltas.load(others)

        self._deltas.load(self._wanted, progress, meanwhile=follow_messages)
        deltas = self._deltas.by_id
        self._shallow = not shallow.isdisjoint(self.commits)
        paths = {file.path for delta in deltas.values() for file in delta.files}
        self.paths = sort_paths(sandbox, commits[0].tree, paths, config)
        self.changes = Changes(deltas, self.paths)

    def _named(self) -> set[str]:
        return {
            oid
            for namings in self._namings.values()
            for naming in namings
            for candidate, brought in naming.candidates.items()
            for oid in (candidate, *brought)
        }

    @contextmanager
    def finding_undos(self, same_hand: SameHand) -> Iterator[Iterator[Undo]]:
        """Every pair with its status. Another core looks for them, so ask for them last."""

        def beside() -> list[Undo]:
            self._deltas.save()
            return self._undos(same_hand)

        with Worker(beside, apart=len(self._wanted) in _WORTH_A_WORKER) as worker:
            yield worker.results()

    def fates(self) -> list[Fate]:
        """Of each non-merge commit's lines, in the graph's order."""
        period, follow_moves = self._config.survival_days * DAY, self._config.follow_moves
        return Tracker(self.changes, self.paths.left_out, period, follow_moves).follow(self.graph)

    def _undos(self, same_hand: SameHand) -> list[Undo]:
        declared = DeclaredUndos(self.commits, self.changes, ThreeWay(self._sandbox), self._cache)
        silent = SilentUndos(self.graph, self.changes, self._horizon)
        relands = Relands(self.graph, self.changes)
        undos: list[Undo] = []
        for here, commit in enumerate(self.graph.commits):
            if len(commit.parents) > 1:
                continue
            sides, namings = self.changes.sides(commit.oid), self._namings.get(commit.oid)
            named = declared.find(commit, namings) if namings else []
            own = {undo.target.oid: undo for undo in named}
            if unnamed := silent.find(here, sides, [u.target.oid for u in named if u.confirmed]):
                wanted = self.changes.inverse(commit.oid)
                for n, share in unnamed:
                    target = self.graph.commits[n]
                    pair = own.get(target.oid) or line_evidence(
                        self.changes, target, commit, wanted
                    )
                    own[target.oid] = replace(pair, share=share)
            confirmed = [undo for undo in own.values() if undo.confirmed]
            silent.remember(here, sides, [undo.target.oid for undo in confirmed])
            relands.see(commit, sides, confirmed)
            if confirmed:
                relands.watch(confirmed)
            undos += own.values()
        undos = without_rework(undos, self.changes, self.paths.ignored, self._sandbox, self._cache)
        reverts = self._declared_reverts(undos)
        return with_statuses(undos, relands.found, reverts, same_hand, self._horizon)

    def warnings(self) -> list[str]:
        deltas, found = self.changes.deltas, []
        if self._shallow:
            found.append(
                "this clone is shallow, so older commits and the changes of the oldest ones are "
                "unknown; `git fetch --unshallow` completes it"
            )
        if unreadable := [commit.oid[:10] for commit in self._wanted if commit.oid not in deltas]:
            found.append(
                f"trees are missing, as in a partial clone, so {len(unreadable):,} commit(s) could "
                f"not be read ({_some(unreadable)}); a clone without --filter has them"
            )
        reasons = {
            MISSING: "their blobs are missing, as in a partial clone (clone without --filter)",
            TOO_LARGE: f"they pass the limit of {MAX_FILE_BYTES >> 20} MiB a file or "
            f"{MAX_PATCH_LINES:,} changed lines a commit",
        }
        for state, reason in reasons.items():
            skipped = sorted(
                f"{os.fsdecode(file.path)} in {oid[:10]}"
                for oid, delta in deltas.items()
                for file in delta.files
                if file.state == state and file.path not in self.paths.ignored
            )
            if skipped:
                found.append(
                    f"skipped the lines of {len(skipped):,} file change(s), where only exact "
                    f"reversals show, because {reason}: {_some(skipped)}"
                )
        return found

    def _declared_reverts(self, undos: list[Undo]) -> set[str]:
        """Commits that say they are reverts, unless their content contradicts them."""
        said = [undo for undo in undos if "message" in undo.evidence]
        checked = {undo.undone_by.oid for undo in said}
        unchecked = {undo.target for undo in undos if undo.target.oid not in checked}
        return {undo.undone_by.oid for undo in said if undo.confirmed} | {
            commit.oid for commit in unchecked if _calls_itself_revert(commit)
        }


def _calls_itself_revert(commit: Commit) -> bool:
    """Its target is out of sight, as when a squash left it off the branch."""
    return commit.subject.lower().startswith(('revert "', 'reapply "'))


def _some(listed: list[str]) -> str:
    return ", ".join(listed[:_NAMED_IN_A_WARNING]) + (", ..." * (len(listed) > _NAMED_IN_A_WARNING))
