"""The sessions behind Entire's checkpoints. Only `metadata.json` files are ever opened."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.attribution.git_ai import ForeignSession
from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import FOLDER, Object, ObjectReader
from git_kaizen.history.message import Message, line_beginnings

# Older repositories keep all checkpoints on one branch; newer ones have a ref for each.
_BRANCH = "entire/checkpoints/v1"
ENTIRE_REFS = (
    f"refs/heads/{_BRANCH}",
    f"refs/remotes/*/{_BRANCH}",
    "refs/entire/checkpoints",
    "refs/entire-remote",
)
# The author of a commit whose checkpoint is not here, and that bears no agent's mark.
UNFETCHED = Author(UNKNOWN, "entire")
_FETCH = (
    "git fetch --refmap= origin '+refs/entire/*:refs/entire-remote/origin/*' "
    "'+refs/heads/entire/*:refs/remotes/origin/entire/*'"
)
_ID = "[0-9a-f]{12}|[0-9A-HJKMNP-TV-Z]{26}"
_OWN_REF = re.compile(rf"refs/entire(?:-remote/.+)?/checkpoints/\w\w/({_ID})")
_TRAILER = line_beginnings(["Entire-Checkpoint:"])
_CHECKPOINT = re.compile(rf"({_ID})\b")
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d-(?=[0-9a-f]{8}-)")
_MOST_SESSIONS = 200


def read_entire(
    reader: ObjectReader, refs: Mapping[str, str], commits: Iterable[Commit]
) -> dict[str, list[ForeignSession]]:
    """The sessions of each commit that names a checkpoint. `refs` gives each ref's id."""
    marked = {commit.oid: named for commit in commits if (named := named_checkpoints(commit))}
    checkpoints = sorted({checkpoint for listed in marked.values() for checkpoint in listed})
    sessions: dict[str, list[ForeignSession]] = {checkpoint: [] for checkpoint in checkpoints}
    for checkpoint, session, _ in read_checkpoints(reader, refs, checkpoints):
        sessions[checkpoint].append(session)
    return {
        oid: list(dict.fromkeys(session for c in listed for session in sessions[c]))
        for oid, listed in marked.items()
    }


def named_checkpoints(commit: Commit) -> list[str]:
    if "Entire-Ch" not in commit.message:
        return []
    lines = Message(commit.message).lines(_TRAILER)
    return [found[1] for line in lines if (found := _CHECKPOINT.match(line.value))]


def unfetched_warnings(authors_of_commits: Iterable[Collection[Author]]) -> list[str]:
    if not (count := sum(UNFETCHED in authors for authors in authors_of_commits)):
        return []
    return [
        f"{count:,} commit(s) are by an unknown agent, because their checkpoints of Entire are "
        f"not here; if those were pushed, `{_FETCH}` brings them"
    ]


def list_checkpoints(reader: ObjectReader, refs: Mapping[str, str]) -> list[str]:
    """The ids of all checkpoints, whether or not a commit names them."""
    ids = set(_own_refs(refs))
    for root in list(reader.read_all(f"{tip}^{{tree}}" for tip in _branch_tips(refs))):
        shards = _names(reader, root)
        for shard, tree in zip(shards, list(reader.read_all(shards.values())), strict=True):
            ids.update(shard + rest for rest in _names(reader, tree))
    return sorted(name for name in ids if re.fullmatch(_ID, name))


def read_checkpoints(
    reader: ObjectReader, refs: Mapping[str, str], checkpoints: Iterable[str]
) -> Iterator[tuple[str, ForeignSession, dict[str, Any]]]:
    """Each session of each of the checkpoints, with all of its metadata."""
    own, branches = _own_refs(refs), _branch_tips(refs)
    folders = []
    for c in checkpoints:
        places = [f"{tip}:" for tip in sorted(own.get(c, ()))]
        places = places or [f"{tip}:{c[:2]}/{c[2:]}/" for tip in branches]
        folders += [(c, place) for place in places]
    summaries = reader.read_all(f"{folder}metadata.json" for _, folder in folders)
    files = []
    for (checkpoint, folder), summary in zip(folders, map(_document, summaries), strict=True):
        if isinstance(listed := summary.get("sessions"), list):
            count = min(len(listed), _MOST_SESSIONS)
            files += [(checkpoint, f"{folder}{n}/metadata.json") for n in range(count)]
    documents = map(_document, reader.read_all(name for _, name in files))
    for (checkpoint, _), document in zip(files, documents, strict=True):
        session, tool, model = (_text(document, key) for key in ("session_id", "agent", "model"))
        if session:
            # Entire writes `Agent` when it does not know the tool.
            tool = None if tool == "Agent" else tool
            yield checkpoint, ForeignSession(tool, _DATE_PREFIX.sub("", session), model), document


def _own_refs(refs: Mapping[str, str]) -> dict[str, set[str]]:
    """A checkpoint may have gained a session here, and another on a remote."""
    tips: dict[str, set[str]] = {}
    for name, oid in refs.items():
        if found := _OWN_REF.fullmatch(name):
            tips.setdefault(found[1], set()).add(oid)
    return tips


def _branch_tips(refs: Mapping[str, str]) -> list[str]:
    return sorted({oid for name, oid in refs.items() if name.endswith(_BRANCH)})


def _names(reader: ObjectReader, tree: Object | None) -> dict[str, str]:
    """The folders in a tree, with their ids."""
    entries = reader.parse_tree(tree) or {}
    return {os.fsdecode(name): oid for name, (mode, oid) in entries.items() if mode == FOLDER}


def _text(document: dict[str, Any], key: str) -> str | None:
    return value if isinstance(value := document.get(key), str) and value else None


def _document(found: Object | None) -> dict[str, Any]:
    try:
        document = json.loads((found and found.data) or b"")
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
