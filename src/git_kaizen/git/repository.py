"""Finding a repository and running git in it. On the commit path."""

from __future__ import annotations

import os

from git_kaizen.errors import BadInput
from git_kaizen.git.process import Process, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# What a hook inherits, and what would point git at another repository than the one named.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
)
# A partial clone fetches missing objects on its own. Only transport may use the network.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}


class Result:
    """How a git command ended."""

    def __init__(self, status: int, output: bytes, errors: str) -> None:
        self.status, self.output, self.errors = status, output, errors


class Repository:
    """Paths are absolute. `work_tree` is None in a bare repository."""

    # Notes refs that readers of records pass over.
    hidden_refs: frozenset[str] = frozenset()

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Open the repository around `path`, or the one that git itself would use here."""
        inherited = dict(os.environ)
        self._env = {k: v for k, v in inherited.items() if k not in _LOCATION_VARIABLES}
        questions = ["--git-dir", "--git-common-dir", "--show-object-format", "--show-toplevel"]
        place = "." if path is None else os.fspath(path)
        # To name a bare repository is to use it explicitly. `--git-dir` would skip the check of
        # its owner too.
        allowed = [] if path is None else ["-c", "safe.bareRepository=all"]
        args = [*allowed, "-C", place, "rev-parse", "--path-format=absolute", *questions]
        found = _run_to_end(
            Process(args, (inherited if path is None else self._env) | {"LC_ALL": "C"})
        )
        # Without a work tree git answers the first three questions, then fails.
        answers = os.fsdecode(found.output).split("\n")[:-1]
        if len(answers) < 3:
            raise _open_error(place, found.errors)
        self.git_dir, self.common_dir, self.hash_name = answers[:3]
        self.work_tree = answers[3] if len(answers) > 3 else None
        self.id_length = 64 if self.hash_name == "sha256" else 40
        self.state_dir = os.path.join(self.common_dir, "kaizen")
        self._env["GIT_DIR"] = self.git_dir
        if self.work_tree:
            self._env["GIT_WORK_TREE"] = self.work_tree

    def start(
        self,
        *args: str,
        env: dict[str, str] | None = None,
        network: bool = False,
        timeout: float | None = None,
    ) -> Process:
        """Start git, to stream from it or talk to it."""
        full_env = self._env | {"LC_ALL": "C"} | ({} if network else _OFFLINE) | (env or {})
        return Process(["-C", self.work_tree or self.git_dir, *args], full_env, timeout)

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        env: dict[str, str] | None = None,
        network: bool = False,
        timeout: float | None = None,
    ) -> Result:
        """Run git, and return its result even if it fails."""
        return _run_to_end(self.start(*args, env=env, network=network, timeout=timeout), stdin)

    def run(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        """Git's output, or a GitError with its cause."""
        result = self.attempt(*args, stdin=stdin, env=env)
        if result.status:
            raise failure(next(a for a in args if a[0] != "-" and "=" not in a), result.errors)
        return result.output

    def find_commit(self, revision: str) -> str | None:
        """The full id of a commit, or None if the revision names none."""
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
        # A suffix would become part of a `:/text` search.
        found = self.attempt(*verify, revision if revision[:2] == ":/" else revision + "^{commit}")
        oid = found.output.decode().strip()
        return oid if not found.status and len(oid) == self.id_length else None

    def commit(self, revision: str) -> str:
        """The full id of a commit that the user named."""
        if oid := self.find_commit(revision):
            return oid
        if revision == "HEAD":
            raise BadInput(
                "the current branch has no commits yet",
                hint="make a commit, or name another branch",
            )
        raise BadInput(
            f"unknown revision {revision!r}",
            hint="name a branch, tag or commit of this clone; `git branch --all` lists branches",
        )

    def is_ancestor(self, old: str, new: str) -> bool:
        return not self.attempt("merge-base", "--is-ancestor", old, new).status

    def refs(self, *patterns: str) -> dict[str, str]:
        """Name to id, for the refs that match `git for-each-ref` patterns."""
        listing = os.fsdecode(
            self.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        )
        return dict(line.split(" ") for line in listing.split("\n")[:-1])

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """The size of each of the named objects that is present. See also `object_sizes`."""
        if not (asked := list(names)):
            return {}
        query = ("cat-file", "--batch-check=%(objectsize)", "--buffer")
        rows = self.run(*query, stdin="".join(f"{n}\n" for n in asked).encode()).split(b"\n")
        return {name: int(row) for name, row in zip(asked, rows, strict=False) if row.isdigit()}


def _run_to_end(process: Process, stdin: bytes = b"") -> Result:
    with process:
        process.send(stdin, last=True)
        output = b"".join(process.chunks())
        return Result(process.wait(), output, process.errors)


def _open_error(place: str, errors: str) -> Exception:
    if "not a git repository" in errors or "cannot change to" in errors:
        return BadInput(
            f"not in a git repository: {os.path.abspath(place)}",
            hint="change to a repository, or make one to try with `git kaizen demo DIR`",
        )
    error = failure("rev-parse", errors)
    if "safe.directory" in errors:
        error.hint = "if you trust its owner, add the path to git's `safe.directory` setting"
    elif "safe.bareRepository" in errors:
        error.hint = "name it: `git --git-dir=PATH kaizen ...`"
    return error
