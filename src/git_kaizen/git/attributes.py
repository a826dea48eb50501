"""Sorting paths by `.gitattributes` and by patterns, with git's own matcher."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence

from git_kaizen.git.sandbox import Sandbox

# Attribute name to patterns as in .gitignore.
Rules = Mapping[str, Sequence[str]]

# A tree from a stranger can hold such a path, and git would refuse the whole list.
_OUTSIDE = re.compile(rb"^/|(?:^|/)\.\.(?:/|$)")
_BOOLEANS = {"set": "true", "unset": "false"}


def read_attributes(
    sandbox: Sandbox, tree: str, paths: Iterable[bytes], rules: Rules
) -> dict[bytes, dict[str, str]]:
    """The attributes that the tree's `.gitattributes` files and the rules give each path.

    The rules outrank the files. A set attribute is `true`, an unset one `false`.
    """
    (sandbox.path / "info/attributes").write_text(_attribute_file(rules), encoding="utf-8")
    # This fails if a subtree is missing; then the rules stand alone.
    sandbox.attempt("read-tree", tree)
    output = sandbox.run(
        *("-c", f"core.attributesFile={os.devnull}", "check-attr", "--cached", "--stdin", "-za"),
        stdin=b"".join(path + b"\0" for path in paths if not _OUTSIDE.search(path)),
        env={"GIT_FLUSH": "0"},
    )
    found: dict[bytes, dict[str, str]] = {}
    fields = iter(output.split(b"\0"))
    for path, name, raw in zip(fields, fields, fields, strict=False):
        value = os.fsdecode(raw)
        found.setdefault(path, {})[os.fsdecode(name)] = _BOOLEANS.get(value, value)
    return found


def _attribute_file(rules: Rules) -> str:
    lines = []
    for name, patterns in rules.items():
        for given in patterns:
            setting = f"-{name}" if given.startswith("!") else name
            pattern = given.removeprefix("!")
            # Unlike an ignore pattern, an attribute on a folder does not reach the files in it.
            folder = pattern.rstrip("/")
            spellings = [pattern] if folder == pattern else []
            if folder != pattern or not pattern.startswith("*."):
                spellings.append(f"{folder}/**" if "/" in folder else f"**/{folder}/**")
            lines += [f"{json.dumps(s, ensure_ascii=False)} {setting}\n" for s in spellings]
    return "".join(lines)
