"""A repository's history, and the means to run its tests on any tree."""

from __future__ import annotations

import shlex
import stat
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from git_kaizen.config import Config
from git_kaizen.errors import BadInput
from git_kaizen.git.checkouts import Trees
from git_kaizen.git.commits import read_commits
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.worktrees import worktree_paths
from git_kaizen.history.graph import Graph
from git_kaizen.replay import junit
from git_kaizen.replay.bubblewrap import Bubblewrap
from git_kaizen.replay.isolation import Isolation, Job, Workspace, new_place
from git_kaizen.replay.roles import Roles
from git_kaizen.replay.settings import NotConfigured, Settings, parse_settings
from git_kaizen.replay.setups import Setups, packages_of
from git_kaizen.replay.suggestions import suggest_settings
from git_kaizen.text import read_text

# Without it, one file that pytest cannot import keeps all other tests from running.
RUNNER_VARIABLES = {"PYTEST_ADDOPTS": "--continue-on-collection-errors", "CI": "true"}


class TestRun(NamedTuple):
    """Whether each test passed. There are none if the runner left no readable report."""

    outcomes: dict[str, bool]
    seconds: float

    @property
    def passed(self) -> set[str]:
        return {name for name, has_passed in self.outcomes.items() if has_passed}


@dataclass(frozen=True)
class Project:
    repo: Repository
    tip: str
    config: Config
    settings: Settings
    trees: Trees
    roles: Roles
    graph: Graph
    isolation: Isolation
    setups: Setups

    @cached_property
    def folder(self) -> Path:
        return local_folder(self.repo)

    @contextmanager
    def workers(self, jobs: int) -> Iterator[ThreadPoolExecutor]:
        """After an error or Ctrl-C, the commands that still run are ended."""
        pool = ThreadPoolExecutor(jobs)
        try:
            yield pool
        except BaseException:
            self.isolation.cancelled.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def run_tests(
        self, tree: str, base: str, files: Sequence[str], log: Path, seconds: float | None = None
    ) -> TestRun:
        """In a new checkout, with no network and the dependencies of `base`."""
        settings, setup = self.settings, self.setups.for_base(base)
        log.parent.mkdir(parents=True, exist_ok=True)
        with new_place() as place:
            self.trees.check_out(tree, place.tree)
            seen = self.isolation.as_seen(place)
            command = settings.test.replace("{junit}", shlex.quote(str(seen.out / "junit.xml")))
            job = Job(
                command.replace(
                    "{tests}", shlex.join(f"./{f}" if f[0] == "-" else f for f in files)
                ),
                log,
                seconds or settings.test_minutes * 60,
                env={**RUNNER_VARIABLES, **settings.env},
                paths=settings.paths,
                layers=setup.install(place, self.isolation),
            )
            ending = self.isolation.run(job, place)
            if ending.status is None:
                with log.open("a") as file:
                    print(f"git kaizen ended the tests after {ending.seconds:.0f} s", file=file)
            return TestRun(_read_report(place, seen, log), ending.seconds)


def local_folder(repo: Repository) -> Path:
    """For prompts, patches and logs, which are never published."""
    return Path(repo.state_dir, "replay")


@contextmanager
def open_project(repo: Repository, tip: str, config: Config, *, sealed: bool) -> Iterator[Project]:
    with Sandbox(repo) as sandbox:
        trees = Trees(sandbox)
        files = trees.files(tip)
        if not config.replay:
            [package] = trees.contents([files.get("package.json")])
            raise NotConfigured(suggest_settings(files, package or b""))
        settings, graph = parse_settings(config.replay), Graph(read_commits(repo, [tip]))
        isolation = _bubblewrap(repo, trees, tip) if sealed else Isolation()
        setups = Setups(local_folder(repo) / "setups", settings, trees, graph, isolation)
        roles = Roles(sandbox, tip, config, settings)
        yield Project(repo, tip, config, settings, trees, roles, graph, isolation, setups)


def _bubblewrap(repo: Repository, trees: Trees, tip: str) -> Bubblewrap:
    git_dir = Path(repo.common_dir).resolve()
    checkouts = [path.resolve() for path in worktree_paths(repo)]
    tracked = {up for path in trees.files(tip) for up in (Path(path), *Path(path).parents)}

    def is_tracked(path: Path) -> bool:
        inner = (path.relative_to(top) for top in checkouts if path.is_relative_to(top))
        return path.is_relative_to(git_dir) or not tracked.isdisjoint(inner)

    return Bubblewrap([git_dir, *checkouts], is_tracked, packages_of(trees, tip))


def _read_report(place: Workspace, seen: Workspace, log: Path) -> dict[str, bool]:
    report = place.out / "junit.xml"
    try:
        # The command could leave a link to one of this machine's files, or a pipe.
        if not stat.S_ISREG(report.lstat().st_mode):
            raise ValueError("it is no plain file")
        text = read_text(report, junit.MAX_REPORT_BYTES)
        return junit.outcomes(text.replace(f"{seen.tree}/", ""))
    except FileNotFoundError:
        return {}
    except (BadInput, ValueError) as error:
        with log.open("a") as file:
            print(f"git kaizen cannot read the JUnit report: {error}", file=file)
        return {}
