"""Talking to a remote, without any of the side effects that the user's settings would add."""

from __future__ import annotations

import time
from collections.abc import Collection

from git_kaizen.errors import GitError
from git_kaizen.git.process import failure
from git_kaizen.git.repository import Repository, Result

# Empty, GIT_ASKPASS also overrides core.askPass and SSH_ASKPASS.
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_FETCH = (
    *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
    *("--no-auto-gc", "--no-write-commit-graph", "--refmap="),
)
_PUSH = (
    *("-c", "push.pushOption=", "push", "--porcelain", "--no-verify", "--no-follow-tags"),
    *("--no-signed", "--recurse-submodules=no"),
)


class Connection:
    """`address` is the remote's name, or one of its push URLs.

    With a `timeout`, which covers all calls together, git has no terminal to prompt on.
    """

    def __init__(
        self, repo: Repository, remote: str, timeout: float | None, *, askpass: bool = True
    ) -> None:
        self.repo, self.remote, self.address = repo, remote, remote
        self._timeout = timeout
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._env = {} if askpass else _NO_PROMPTS

    def push_addresses(self) -> list[str]:
        urls = remote_urls(self.repo, self.remote, "--push")
        return [self.remote] if urls == remote_urls(self.repo, self.remote)[:1] else urls

    def fetch(self, refspec: str) -> None:
        """Make the local side of a glob refspec match the remote, with all blobs."""
        self._check("fetch", self._run(*_FETCH, "--prune", "--no-filter", refspecs=[refspec]))

    def fetch_without_pruning(self, refspecs: Collection[str]) -> None:
        """Local refs stay when the remote no longer has them, whatever `fetch.prune` says."""
        self._check("fetch", self._run(*_FETCH, "--no-prune", refspecs=refspecs))

    def fetch_commits(self, ids: Collection[str]) -> None:
        """Fetch by id, and change no ref."""
        self._fetch_ids(ids, *_FETCH)

    def fetch_promised(self, ids: Collection[str]) -> None:
        """Trees and blobs from a partial clone's promisor, as git itself would, but all at once."""
        self._fetch_ids(ids, "-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none")

    def list_refs(self) -> dict[str, str]:
        listing = self._check("ls-remote", self._run("ls-remote")).decode(errors="replace")
        return {name: oid for oid, _, name in (row.partition("\t") for row in listing.split("\n"))}

    def push(self, commit: str, ref: str) -> str | None:
        """Move the remote's ref forward, and no local one. Returns the reason for a rejection."""
        # A push also moves the local ref that a fetch refspec maps its target to, which fails a
        # fetch that runs meanwhile. A negative refspec stops that, given a plain one beside it.
        settings = ("mirror=false", f"fetch={ref}", f"fetch=^{ref}")
        options = [word for s in settings for word in ("-c", f"remote.{self.remote}.{s}")]
        result = self._run(*options, *_PUSH, refspecs=[f"{commit}:{ref}"])
        for row in result.output.decode(errors="replace").split("\n"):
            if row.startswith("!"):
                said = [line for line in result.errors.split("\n") if line.startswith("remote: ")]
                details = [line.removeprefix("remote: ").strip() for line in said[:3]]
                return "; ".join(filter(None, [row.split("\t")[-1], *details]))
        self._check("push", result)
        return None

    def _fetch_ids(self, ids: Collection[str], *command: str) -> None:
        if ids:
            wanted = "".join(f"{oid}\n" for oid in ids).encode()
            self._check("fetch", self._run(*command, "--stdin", stdin=wanted))

    def _run(self, *args: str, refspecs: Collection[str] = (), stdin: bytes = b"") -> Result:
        left = None if self._deadline is None else self._deadline - time.monotonic()
        try:
            return self.repo.attempt(
                *(*args, "--", self.address, *refspecs),
                stdin=stdin,
                env=self._env,
                network=True,
                timeout=left,
            )
        except GitError:
            if self._deadline is None or time.monotonic() < self._deadline:
                raise
            raise GitError(
                f"gave up on {self.remote} after {self._timeout:g} seconds",
                hint="the records are safe in this clone; run `git kaizen sync` later",
            ) from None

    def _check(self, command: str, result: Result) -> bytes:
        if result.status:
            error = failure(f"{command} ({self.remote})", _with_cause(result.errors))
            error.hint = (
                f"check the disk space and that `git ls-remote {self.remote}` works, "
                "then run `git kaizen sync`; the records are safe in this clone"
            )
            raise error
        return result.output


def remote_urls(repo: Repository, remote: str, *options: str) -> list[str]:
    listing = repo.attempt("remote", "get-url", "--all", *options, "--", remote).output
    return listing.decode(errors="surrogateescape").split("\n")[:-1]


def missing_objects(repo: Repository, commits: Collection[str]) -> list[str]:
    """What a partial clone lacks of these commits' trees."""
    listing = repo.run("rev-list", "--objects", "--quiet", "--no-walk", "--missing=print", *commits)
    return [row[1:] for row in listing.decode().split() if row.startswith("?")]


def _with_cause(errors: str) -> str:
    """Git's "Could not read from remote repository" follows the line in which ssh says why."""
    before, found, _ = errors.partition("fatal: Could not read from remote repository")
    return before.strip().rpartition("\n")[2] if found and before.strip() else errors
