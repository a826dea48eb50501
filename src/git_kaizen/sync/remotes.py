"""The remote that records are exchanged with, and the git settings for it.

The choice is kept in the remote's own section, so it follows a rename and ends with the remote.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass

from git_kaizen.errors import BadInput
from git_kaizen.git.process import failure
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import remote_urls
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.store.read import EXCHANGED_REFS, FETCHED_REFS
from git_kaizen.text import nearest

HOOK_TIMEOUT = 10.0
# Keeps a refspec of the user's, such as `+refs/notes/*:refs/notes/*`, off the live ref.
EXCLUDE_NOTES = f"^{NOTES_REF}"
_FALSE = ("false", "no", "off", "0", "")


@dataclass(frozen=True)
class Remotes:
    settings: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        keys = (key for key in self.settings if key.startswith("remote.") and key.endswith(".url"))
        return [key[len("remote.") : -len(".url")] for key in keys]

    @property
    def chosen(self) -> str | None:
        return next((name for name in self.names if self.flag(f"remote.{name}.kaizen")), None)

    @property
    def push(self) -> bool:
        return self.flag("kaizen.push", default=True)

    @property
    def timeout(self) -> float:
        """How long a hook waits for a remote."""
        spelling = self.settings.get("kaizen.timeout", [str(HOOK_TIMEOUT)])[-1]
        if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", spelling) or not float(spelling):
            raise BadInput(
                f"git's setting kaizen.timeout cannot be {spelling!r}",
                hint="give seconds: `git config kaizen.timeout 30`",
            )
        return float(spelling)

    def is_promisor(self, remote: str) -> bool:
        """Whether this repository is a partial clone of the remote."""
        named = self.settings.get("extensions.partialclone", [])
        return self.flag(f"remote.{remote}.promisor") or remote in named

    def flag(self, key: str, *, default: bool = False) -> bool:
        return self.settings[key][-1].lower() not in _FALSE if key in self.settings else default

    def refspecs(self, remote: str) -> list[str]:
        return self.settings.get(f"remote.{remote}.fetch", [])

    def our_refspecs(self, remote: str) -> list[str]:
        return [spec for spec in self.refspecs(remote) if f":{FETCHED_REFS}/" in spec]

    def overwriting_refspec(self, remote: str) -> str | None:
        """The refspec, if any, by which a fetch would overwrite the live ref."""
        specs = self.refspecs(remote)
        if any(spec[:1] == "^" and _matches_notes_ref(spec[1:]) for spec in specs):
            return None
        return next((spec for spec in specs if _matches_notes_ref(spec.partition(":")[2])), None)

    def fetches_records(self, remote: str) -> bool:
        """Whether our refspec can be added, so that a plain fetch brings records.

        As the only refspec it would change what a fetch does, and `EXCLUDE_NOTES` disables it.
        """
        users = set(self.refspecs(remote)) - set(self.our_refspecs(remote))
        return bool(users) and EXCLUDE_NOTES not in users and not self.overwriting_refspec(remote)


def fetched_ref(remote: str) -> str:
    """The remote's notes as the user's last `git fetch` saw them. Only that fetch moves it."""
    return f"{FETCHED_REFS}/{remote}/kaizen"


def exchanged_ref(remote: str) -> str:
    """The remote's notes as our own last fetch or push saw them."""
    return f"{EXCHANGED_REFS}/{remote}/kaizen"


def last_seen_ref(repo: Repository, remote: str) -> str:
    """Whichever of `fetched_ref` and `exchanged_ref` is newer; in doubt, the latter."""
    fetched, exchanged = fetched_ref(remote), exchanged_ref(remote)
    values = repo.refs(fetched, exchanged)
    if fetched not in values or values[fetched] == values.get(exchanged):
        return exchanged
    is_newer = exchanged not in values or repo.is_ancestor(values[exchanged], values[fetched])
    return fetched if is_newer else exchanged


def refspec(destination: str) -> str:
    """A glob, because an exact refspec fails every fetch while the remote lacks the ref."""
    return f"+{NOTES_REF}*:{destination}*"


def read_remotes(repo: Repository) -> Remotes:
    pattern = r"^(remote\.|kaizen\.|extensions\.partialclone$)"
    found = repo.attempt("config", "-z", "--get-regexp", pattern)
    if found.status > 1:
        raise failure("config", found.errors)
    settings = defaultdict(list)
    for entry in os.fsdecode(found.output).split("\0")[:-1]:
        key, has_value, value = entry.partition("\n")
        settings[key].append(value if has_value else "true")
    return Remotes(dict(settings))


def choose_remote(repo: Repository, named: str | None) -> str | None:
    """The one named, else the one chosen before, the upstream's, `origin` or the only one."""
    remotes = read_remotes(repo)
    names = remotes.names
    if named is not None and named not in names:
        cure = nearest(named, names) if names else "add it with `git remote add NAME URL`"
        raise BadInput(f"no remote named {named!r}", cure)
    if named or remotes.chosen:
        return named or remotes.chosen
    branch = os.fsdecode(repo.attempt("symbolic-ref", "-q", "HEAD").output).strip()
    key = f"branch.{branch.removeprefix('refs/heads/')}.remote"
    upstream = os.fsdecode(repo.attempt("config", key).output).strip()
    usual = [upstream, "origin", *(names if len(names) == 1 else ())]
    return next((name for name in usual if name in names), None)


def connect(repo: Repository, remote: str | None, *, push: bool) -> list[str]:
    """Set up the exchange with this remote and no other. Returns notices for the user."""
    _remove_settings(repo)
    if not push:
        repo.run("config", "kaizen.push", "false")
    if remote:
        repo.run("config", f"remote.{remote}.kaizen", "true")
    remotes = read_remotes(repo)
    notices = [
        _exclude_notes(repo, remotes, name)
        for name in remotes.names
        if remotes.overwriting_refspec(name)
    ]
    if remote is None:
        return ["Records stay in this clone. To share them, run `git kaizen init REMOTE`."]
    if remotes.fetches_records(remote):
        repo.run("config", "--add", f"remote.{remote}.fetch", refspec(fetched_ref(remote)))
        notices.append(f"`git fetch` and `git pull` bring the team's records from {remote}.")
    else:
        notices.append(f"`git kaizen sync` brings the team's records from {remote}.")
    if not push:
        return [*notices, "Records stay in this clone: nothing is published."]
    urls = ", ".join(map(_without_credentials, remote_urls(repo, remote, "--push")))
    return [
        *notices,
        f"`git push` to {remote} ({urls}) also publishes {NOTES_REF}, there and nowhere else.",
        "It holds agents, models, session ids, labels, outcomes and notes that you record; "
        "no prompts, transcripts or code. `git kaizen init --no-push` keeps it local.",
    ]


def disconnect(repo: Repository) -> None:
    """Undo `connect`. Every record stays, so only the fetched refs that are merged go."""
    _remove_settings(repo)
    if ours := repo.find_commit(NOTES_REF):
        merged = repo.refs(f"--merged={ours}", FETCHED_REFS, EXCHANGED_REFS)
        deletions = "".join(f"delete {ref} {oid}\n" for ref, oid in merged.items())
        repo.run("update-ref", "--stdin", stdin=os.fsencode(deletions))


def _remove_settings(repo: Repository) -> None:
    remotes = read_remotes(repo)
    for name in remotes.names:
        shielded = remotes.flag(f"remote.{name}.kaizenshield")
        for spec in remotes.our_refspecs(name) + [EXCLUDE_NOTES] * shielded:
            _unset(repo, "--fixed-value", f"remote.{name}.fetch", spec)
    for key in remotes.settings:
        if key == "kaizen.push" or key.endswith((".kaizen", ".kaizenshield")):
            _unset(repo, key)


def _exclude_notes(repo: Repository, remotes: Remotes, remote: str) -> str:
    repo.run("config", f"remote.{remote}.kaizenShield", "true")
    repo.run("config", "--add", f"remote.{remote}.fetch", EXCLUDE_NOTES)
    return (
        f"{remote}'s refspec {remotes.overwriting_refspec(remote)} would erase unpublished "
        f"records, so {EXCLUDE_NOTES} now limits it."
    )


def _unset(repo: Repository, *what: str) -> None:
    result = repo.attempt("config", "--local", "--unset-all", *what)
    if result.status not in (0, 5):  # 5: it is set in another file.
        raise failure("config", result.errors)


def _matches_notes_ref(pattern: str) -> bool:
    start, star, end = pattern.partition("*")
    return NOTES_REF.startswith(start) and NOTES_REF.endswith(end) if star else start == NOTES_REF


def _without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)
