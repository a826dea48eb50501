"""What `doctor` needs to know about the exchange of records. None of it uses the network."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from git_kaizen.errors import KaizenError
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import missing_objects
from git_kaizen.relink.search import stranded_claims
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.store.read import EXCHANGED_REFS, FETCHED_REFS, read_records
from git_kaizen.sync.merge import count_new, merge
from git_kaizen.sync.remotes import (
    Remotes,
    connect,
    exchanged_ref,
    fetched_ref,
    last_seen_ref,
    read_remotes,
    refspec,
)

_FIX = "`git kaizen doctor --fix`"


class Problem(NamedTuple):
    """`fix` applies the cure, where that is safe. Only a `wrong` problem fails `doctor`."""

    name: str
    cause: str
    cure: str
    fix: Callable[[], object] | None = None
    wrong: bool = True


def problems(repo: Repository) -> list[Problem]:
    remotes = read_remotes(repo)
    settings = [*_setting_problems(repo, remotes), *_leftover_refs(repo, remotes)]
    return settings + (list(_broken_notes_ref(repo)) or list(_record_problems(repo, remotes)))


def _setting_problems(repo: Repository, remotes: Remotes) -> Iterator[Problem]:
    chosen = remotes.chosen
    reconnect = partial(connect, repo, chosen, push=remotes.push)
    if remotes.names and not chosen and remotes.push:
        cause = "no remote is chosen, so records stay in this clone"
        yield Problem("remote", cause, "`git kaizen init REMOTE` shares them", wrong=False)
    for name in remotes.names:
        fetches = name == chosen and remotes.fetches_records(name)
        wanted = [refspec(fetched_ref(name))] if fetches else []
        if spec := remotes.overwriting_refspec(name):
            cause = f"{name}'s refspec {spec} lets a fetch erase unpublished records"
            yield Problem("refspec", cause, f"{_FIX} excludes {NOTES_REF} from it", reconnect)
        elif remotes.our_refspecs(name) != wanted:
            cause = f"{name}'s refspec for records is missing or out of date"
            yield Problem("refspec", cause, f"{_FIX} sets it", reconnect)
    try:
        _ = remotes.timeout
    except KaizenError as error:
        yield Problem("remote", str(error), error.hint)


def _leftover_refs(repo: Repository, remotes: Remotes) -> Iterator[Problem]:
    current = {*map(fetched_ref, remotes.names), *map(exchanged_ref, remotes.names)}
    for ref, oid in repo.refs(FETCHED_REFS, EXCHANGED_REFS).items():
        if ref in current or not ref.endswith("/kaizen"):
            continue
        cause = f"{ref} is left from a renamed or removed remote"
        delete = partial(repo.run, "update-ref", "-d", ref, oid)
        # After a rename the chosen remote still fetches into it.
        own = any(f":{ref}*" in spec for spec in remotes.refspecs(remotes.chosen or ""))
        if own and remotes.chosen:
            move = partial(_rename, repo, ref, fetched_ref(remotes.chosen))
            yield Problem("leftover", cause, f"{_FIX} renames it", move)
        elif count := count_new(repo, repo.find_commit(oid), repo.find_commit(NOTES_REF)):
            cure = (
                f"its {count} record(s) count but are not passed on; keep them with `git notes "
                f"--ref=kaizen merge -s cat_sort_uniq {ref}`, or drop them with "
                f"`git update-ref -d {ref}`"
            )
            yield Problem("leftover", cause, cure, wrong=False)
        else:
            yield Problem("leftover", cause, f"{_FIX} deletes it; its records are kept", delete)


def _rename(repo: Repository, old: str, new: str) -> None:
    if notes := repo.find_commit(old):
        merge(repo, notes)
        if not repo.refs(new):
            repo.run("update-ref", new, notes)
    repo.run("update-ref", "-d", old)


def _broken_notes_ref(repo: Repository) -> Iterator[Problem]:
    named = repo.attempt("rev-parse", "--verify", "--quiet", NOTES_REF).output.decode().strip()
    if named and named != (commit := repo.find_commit(NOTES_REF)):
        cause = f"{NOTES_REF} names no commit, so new records wait in the spool"
        cure = f"{_FIX} puts it back to its last commit"
        yield Problem("notes-ref", cause, cure, partial(_restore_notes_ref, repo, commit))


def _restore_notes_ref(repo: Repository, commit: str | None) -> None:
    log = Path(repo.common_dir, "logs", NOTES_REF)
    # Git refuses to show the reflog of a ref whose object is missing.
    rows = log.read_bytes().split(b"\n")[-20:] if log.exists() else []
    earlier = (row.split(b" ")[1].decode(errors="replace") for row in reversed(rows) if b" " in row)
    last = commit or next(filter(None, map(repo.find_commit, earlier)), None)
    repo.run("update-ref", *([NOTES_REF, last] if last else ["-d", NOTES_REF]))


def _record_problems(repo: Repository, remotes: Remotes) -> Iterator[Problem]:
    ours = repo.find_commit(NOTES_REF)
    if remotes.chosen:
        theirs = repo.find_commit(last_seen_ref(repo, remotes.chosen))
        partly = theirs and remotes.is_promisor(remotes.chosen)
        if theirs and partly and (unread := len(missing_objects(repo, [theirs]))):
            cause = f"this partial clone lacks {unread} fetched note(s)"
            yield Problem("unfetched", cause, "`git kaizen sync` fetches them")
        elif remotes.push and (count := count_new(repo, ours, theirs)):
            cause = f"{count} record(s) are not yet published to {remotes.chosen}"
            yield Problem("unpublished", cause, "`git push` or `git kaizen sync` publishes them")
    yield from _stranded_records(repo)


def _stranded_records(repo: Repository) -> Iterator[Problem]:
    commits = stranded_claims(repo, read_records(repo))
    relink = "`git kaizen sync` relinks those that were squashed or rebased"
    if here := sorted(filter(None, commits)):
        cause = f"{len(here)} record(s) are stranded on commits that no branch or tag holds"
        cure = (
            f"{relink}; if work is abandoned, `git notes --ref=kaizen show {here[0][:12]}` lists "
            "its records and `git kaizen metrics retract ID` withdraws each"
        )
        yield Problem("stranded", cause, cure)
    if absent := len(commits) - len(here):
        cause = f"{absent} record(s) may be stranded: this clone does not have their commits"
        cure = f"{relink}; the rest is work that is unpushed, unfetched or abandoned"
        yield Problem("stranded", cause, cure, wrong=False)
