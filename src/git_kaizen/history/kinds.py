"""The kind of each file. Config outranks `.gitattributes`, then names, then behaviour."""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from typing import NamedTuple

from git_kaizen.config import Config
from git_kaizen.errors import BadInput
from git_kaizen.git.attributes import read_attributes
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.behaviour import KindWithReason
from git_kaizen.history.path_names import Kind, has_code_name, kind_by_name, scored_kind
from git_kaizen.text import nearest

# A commit's kind is the first of these that it touches.
SCORED: tuple[Kind, ...] = ("code", "test", "config", "docs", "data")
LEFT_OUT: tuple[Kind, ...] = ("state", "lock", "generated", "vendored", "ignored")

BY_NAME = "by name"
_BY_ATTRIBUTES, _BY_CONFIG = "by .gitattributes", "by config"
_KIND_ATTRIBUTE = "kaizen-kind"
# Each setting of the config reaches git's matcher as an attribute of its own name.
_SETTINGS: dict[Kind, str] = {
    "ignored": "ignore_paths",
    "state": "state_paths",
    "generated": "generated_paths",
    "test": "test_paths",
    "docs": "docs_paths",
    "config": "config_paths",
    "data": "data_paths",
    "code": "code_paths",
}


class PathKinds(NamedTuple):
    """A kind that a file has by its behaviour ends some time after that behaviour does."""

    kinds: dict[bytes, Kind]
    # The paths whose lines are nobody's work, each with the reason for its kind.
    left_out: dict[bytes, str]
    ignored: set[bytes]
    # What `real_value_rate` takes for code: tests and generated source too.
    code: set[bytes]
    # For such a kind: when it ends, and the kind from then on.
    ends: dict[bytes, tuple[int, Kind]]

    def at(self, path: bytes, reached: int) -> Kind:
        """For a commit that reached the branch at that time."""
        end = self.ends.get(path)
        return end[1] if end and reached > end[0] else self.kinds[path]

    def is_left_out(self, path: bytes, reached: int) -> bool:
        return path in self.left_out and self.at(path, reached) in LEFT_OUT

    def joined(self, other: PathKinds) -> PathKinds:
        return PathKinds(
            self.kinds | other.kinds,
            self.left_out | other.left_out,
            self.ignored | other.ignored,
            self.code | other.code,
            self.ends | other.ends,
        )


def sort_paths(
    sandbox: Sandbox,
    tree: str,
    paths: Set[bytes],
    config: Config,
    behaviour: Mapping[bytes, KindWithReason],
) -> PathKinds:
    rules = {setting: getattr(config, setting) for setting in _SETTINGS.values()}
    attributes = read_attributes(sandbox, tree, paths, rules)
    found = PathKinds({}, {}, set(), set(), {})
    for path in paths:
        said = attributes.get(path, {})
        kind, reason, _ = _overruled(path, KindWithReason(kind_by_name(path), BY_NAME), said)
        if path in behaviour:
            seen = _overruled(path, behaviour[path], said)
            if seen.until is not None:
                found.ends[path] = seen.until, kind
                kind, reason, _ = seen
        found.kinds[path] = kind
        if kind in LEFT_OUT:
            found.left_out[path] = reason
        if kind == "ignored":
            found.ignored.add(path)
        if said.get("code_paths", "true" if has_code_name(path) else "false") == "true":
            found.code.add(path)
    return found


def _overruled(path: bytes, default: KindWithReason, said: Mapping[str, str]) -> KindWithReason:
    if not said:
        return default
    found = _by_attributes(path, default, said)
    chosen = next((kind for kind, key in _SETTINGS.items() if said.get(key) == "true"), None)
    if chosen in LEFT_OUT:
        return KindWithReason(chosen, _BY_CONFIG)
    # A broad pattern such as `src/` is not meant to bring in the lock files and copies below it.
    stays_out = found.kind in ("lock", "generated", "vendored") and found.reason in (
        BY_NAME,
        _BY_ATTRIBUTES,
    )
    taken_back = "false" in (said.get("generated_paths"), said.get(_SETTINGS.get(found.kind, "")))
    if chosen and (taken_back or not stays_out):
        return KindWithReason(chosen, _BY_CONFIG)
    if taken_back and found.kind in LEFT_OUT:
        return KindWithReason(scored_kind(path), _BY_CONFIG)
    return found


def _by_attributes(path: bytes, default: KindWithReason, said: Mapping[str, str]) -> KindWithReason:
    if named := said.get(_KIND_ATTRIBUTE):
        kinds = (*SCORED, *LEFT_OUT)
        if kind := next((kind for kind in kinds if kind == named), None):
            return KindWithReason(kind, _BY_ATTRIBUTES)
        raise BadInput(
            f".gitattributes gives {os.fsdecode(path)} the unknown {_KIND_ATTRIBUTE} {named!r}",
            nearest(named, list(kinds)),
        )
    generated, vendored = said.get("linguist-generated"), said.get("linguist-vendored")
    if vendored == "true":
        return KindWithReason("vendored", _BY_ATTRIBUTES)
    if generated == "true" and default.kind != "lock":
        return KindWithReason("generated", _BY_ATTRIBUTES)
    if default.kind == "vendored" and vendored == "false":
        default = KindWithReason(kind_by_name(path, may_be_vendored=False), _BY_ATTRIBUTES)
    if default.kind in ("generated", "lock", "state") and generated == "false":
        default = KindWithReason(scored_kind(path), _BY_ATTRIBUTES)
    if default.kind in SCORED and said.get("linguist-documentation") == "true":
        return KindWithReason("docs", _BY_ATTRIBUTES)
    return default
