"""YAML whose values stay as they were typed: `1.10` is not `1.1`, and `010` is not `10`."""

from __future__ import annotations

from typing import Any

from git_kaizen.errors import BadInput

MAX_YAML_BYTES = 256 << 10
_TYPES_KEPT_AS_TEXT = ("bool", "int", "float", "timestamp", "value")


def parse_yaml(text: str, source: str) -> Any:
    """Mappings, lists, texts and None. Whoever knows what a value means converts it."""
    from ruamel.yaml import YAML
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.error import YAMLError

    class AsTyped(SafeConstructor):
        def construct_document(self, node: Any) -> Any:
            _check_expanded_size(node, source)
            return super().construct_document(node)

    for name in _TYPES_KEPT_AS_TEXT:
        AsTyped.add_constructor(f"tag:yaml.org,2002:{name}", AsTyped.construct_scalar)
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = AsTyped
    try:
        return parser.load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise BadInput(
            f"{place}: broken YAML: {problem}",
            hint="correct it; indent with spaces, and quote values that hold `:` or begin with `*`",
        ) from None


def _check_expanded_size(root: Any, source: str) -> None:
    """A few aliases of aliases stand for gigabytes, and one inside itself never ends."""
    waiting, size = [root], 0
    while waiting:
        value = waiting.pop().value
        size += len(value)
        if size > MAX_YAML_BYTES:
            raise BadInput(
                f"{source} is larger than the limit of {MAX_YAML_BYTES >> 10} KiB "
                "once its aliases are written out",
                hint="use fewer aliases",
            )
        if isinstance(value, list):
            for member in value:
                waiting += member if isinstance(member, tuple) else [member]
