"""Which paths are generated, which the config ignores, and which are code."""

from __future__ import annotations

import re
from collections.abc import Set
from typing import NamedTuple

from git_kaizen.config import Config
from git_kaizen.git.attributes import paths_with_attributes
from git_kaizen.git.sandbox import Sandbox

_GENERATED = """
    *.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json npm-shrinkwrap.json go.sum
    go.work.sum Package.resolved .terraform.lock.hcl pylock.toml
    *.min.js *.min.css *.js.map *.css.map *.pb.go *.pb.cc *.pb.h *_pb2.py *_pb2.pyi *_pb2_grpc.py
    *.generated.* *_generated.go *.g.dart *.freezed.dart *.designer.cs *.snap
    /dist/ __generated__/ __snapshots__/
"""
_VENDORED = """
    vendor/ vendored/ _vendor/ third_party/ third-party/ 3rdparty/ node_modules/ bower_components/
    Pods/ .yarn/ /deps/ site-packages/
"""
_CODE_SUFFIXES = """
    asm astro bash bat c cc cjs clj cljs cmake cpp cr cs css cts cu cxx d dart el elm erl ex exs
    f90 fish fs gd gleam go gradle groovy h hh hpp hs html ipynb java jl js jsx kt kts less lisp
    lua m mjs ml mli mm mts nim nix pas perl php pl pm proto ps1 py pyi pyx r rb rs s sass scala
    scm scss sh sol sql sv svelte swift tcl tf ts tsx v vb vhd vim vue zig zsh
"""
_CODE_NAMES = ("Makefile", "Dockerfile", "CMakeLists.txt", "Rakefile")
_VENDOR_FOLDER = re.compile(
    "|".join(("^" if n[0] == "/" else "/") + re.escape(n) for n in _VENDORED.split()).encode()
)


class PathKinds(NamedTuple):
    ignored: set[bytes]
    # Generated, vendored, lock and ignored files: their lines are nobody's work.
    left_out: set[bytes]
    code: set[bytes]


def in_vendor_folder(path: bytes) -> bool:
    """By the defaults alone, so that the answer can be cached."""
    return _VENDOR_FOLDER.search(b"/" + path) is not None


def sort_paths(sandbox: Sandbox, tree: str, paths: Set[bytes], config: Config) -> PathKinds:
    defaults = {
        "linguist-generated": _GENERATED.split(),
        "linguist-vendored": _VENDORED.split(),
        "kaizen-code": [*_CODE_NAMES, *(f"*.{suffix}" for suffix in _CODE_SUFFIXES.split())],
    }
    overrides = {
        "linguist-generated": config.generated_paths,
        "linguist-vendored": [p for p in config.generated_paths if p.startswith("!")],
        "kaizen-ignored": config.ignore_paths,
        "kaizen-code": config.code_paths,
    }
    found = paths_with_attributes(sandbox, tree, paths, defaults, overrides)
    ignored = found["kaizen-ignored"]
    left_out = found["linguist-generated"] | found["linguist-vendored"] | ignored
    return PathKinds(ignored, left_out, found["kaizen-code"])
