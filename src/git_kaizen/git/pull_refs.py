"""The refs that hold the heads of pull requests: on a host, in a mirror, and once fetched."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from typing import NamedTuple

from git_kaizen.git.repository import Repository

FETCHED_HEADS = "refs/kaizen/pulls"
# A host keeps a head at refs/FOLDER/NUMBER/NAME: GitHub and Gitea, GitLab, Bitbucket Data Center.
LAYOUTS = {"pull": "head", "merge-requests": "head", "pull-requests": "from"}
_HEAD = re.compile(
    rf"(?:refs|{FETCHED_HEADS}/(?P<remote>.+))/(?P<folder>{'|'.join(LAYOUTS)})"
    r"/(?P<number>[1-9][0-9]{0,8})/(?P<name>head|from)"
)


class Heads(NamedTuple):
    """`tips` is by number. `passed_over` names the places that hold another project's heads."""

    tips: dict[int, str]
    passed_over: list[str]


def refspecs(remote: str) -> list[str]:
    heads = [f"{folder}/*/{name}" for folder, name in LAYOUTS.items()]
    return [f"+refs/{head}:{FETCHED_HEADS}/{remote}/{head}" for head in heads]


def read_heads(repo: Repository) -> Heads:
    """One project's heads, because a fork numbers its pull requests anew.

    The place with the most heads is read, and with it any other that has one of the same heads,
    as the old name of a renamed remote does.
    """
    places = _by_place(repo)
    remotes = os.fsdecode(repo.run("remote")).split("\n") if len(places) > 1 else []
    tips: dict[int, str] = {}
    passed_over = []
    for place in sorted(places, key=lambda p: (p[0] not in ("", *remotes), -len(places[p]), p)):
        if not tips or places[place].items() & tips.items():
            tips = places[place] | tips
        else:
            remote, folder = place
            passed_over.append(f"{FETCHED_HEADS}/{remote}/{folder}" if remote else f"refs/{folder}")
    return Heads(dict(sorted(tips.items())), passed_over)


def _by_place(repo: Repository) -> dict[tuple[str, str], dict[int, str]]:
    """By remote and folder. The remote of a mirror's own refs is empty."""
    places: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for ref, oid in repo.refs(FETCHED_HEADS, *(f"refs/{folder}" for folder in LAYOUTS)).items():
        if (head := _HEAD.fullmatch(ref)) and LAYOUTS[head["folder"]] == head["name"]:
            places[head["remote"] or "", head["folder"]][int(head["number"])] = oid
    return places
