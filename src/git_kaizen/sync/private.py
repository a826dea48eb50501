"""Refusing a push of records that the user chose to keep private, as `git push --mirror` is."""

from __future__ import annotations

from collections.abc import Collection

from git_kaizen.errors import Refused
from git_kaizen.git.repository import Repository
from git_kaizen.store.read import EXCHANGED_REFS, notes_refs, private_refs
from git_kaizen.sync.merge import count_new
from git_kaizen.sync.remotes import Remotes, last_seen_ref

_CURE = "push `--all` and `--tags` instead; `--no-verify` publishes them all the same"


def refuse_private_records(
    repo: Repository, remotes: Remotes, destination: str, sent: Collection[str]
) -> None:
    """`sent` are the ids that the push sends. What the destination has is no secret."""
    refs = notes_refs(repo)
    if not (going := [name for name in refs if refs[name] in sent]):
        return
    private = private_refs(repo, refs)
    theirs = refs.get(last_seen_ref(repo, destination)) if destination in remotes.names else None
    for name in going:
        if (name in private or not remotes.push) and (count := count_new(repo, refs[name], theirs)):
            remote = name.removeprefix(f"{EXCHANGED_REFS}/").removesuffix("/kaizen")
            choice = f"sync --no-merge {remote}" if name in private else "init --no-push"
            raise Refused(
                f"this push takes {name}, and would publish {count:,} record(s) that "
                f"`git kaizen {choice}` keeps private",
                hint=_CURE,
            )
