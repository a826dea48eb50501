"""The settings of `.kaizen/config.yaml`, as plain values."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any

from git_kaizen.errors import BadInput
from git_kaizen.text import nearest
from git_kaizen.yaml_text import parse_yaml

CONFIG_PATH = ".kaizen/config.yaml"
_MAX_DAYS = 36_500
# Figures made with different values of such a setting cannot be added up.
_DEFINES_SCORES = {"defines_scores": True}


@dataclass(frozen=True)
class Config:
    retention_days: int = 180
    revert_horizon_days: int = field(default=30, metadata=_DEFINES_SCORES)
    fix_horizon_days: int = field(default=30, metadata=_DEFINES_SCORES)
    survival_days: int = field(default=14, metadata=_DEFINES_SCORES)
    abandon_days: int = 30
    follow_moves: bool = field(default=True, metadata=_DEFINES_SCORES)
    # Checked by `metrics/comparison.py`.
    decide_by: str = "line_survival"
    ignore_paths: tuple[str, ...] = ()
    generated_paths: tuple[str, ...] = ()
    code_paths: tuple[str, ...] = ()
    # Rows for the table in `agents/table.py`, which also checks them.
    agents: dict[str, Any] = field(default_factory=dict)
    state_paths: tuple[str, ...] = ()
    test_paths: tuple[str, ...] = ()
    docs_paths: tuple[str, ...] = ()
    config_paths: tuple[str, ...] = ()
    data_paths: tuple[str, ...] = ()
    # Checked by `replay/settings.py`.
    replay: dict[str, Any] = field(default_factory=dict)


def parse_config(text: str) -> Config:
    document = parse_yaml(text, CONFIG_PATH)
    if document is None:
        return Config()
    if not isinstance(document, dict):
        raise BadInput(
            f"{CONFIG_PATH} holds no settings", hint="write `key: value` lines, one a setting"
        )
    known = [setting.name for setting in fields(Config)]
    for key in document:
        if key not in known:
            raise BadInput(f"{CONFIG_PATH}: unknown setting {key!r}", nearest(str(key), known))
    return Config(**{k: _checked(k, value) for k, value in document.items() if value is not None})


def _checked(key: str, value: Any) -> Any:
    if key.endswith("_days"):
        with suppress(TypeError, ValueError):
            if 1 <= (days := float(value)) <= _MAX_DAYS and days.is_integer():
                return int(days)
        wanted = f"a whole number of days from 1 to {_MAX_DAYS}"
    elif key.endswith("_paths"):
        patterns = [value] if isinstance(value, str) else value
        if isinstance(patterns, list) and all(isinstance(p, str) and p for p in patterns):
            return tuple(patterns)
        wanted = 'a list of patterns as in .gitignore, such as ["state/", "*.snap"]'
    elif key == "follow_moves":
        if str(value).lower() in ("true", "false"):
            return str(value).lower() == "true"
        wanted = "true or false"
    elif key == "decide_by":
        if isinstance(value, str):
            return value
        wanted = "a metric's name, such as revert_rate"
    elif isinstance(value, dict):
        return value
    elif key == "replay":
        wanted = "a mapping with the `test` command; `git kaizen replay tasks` prints one"
    else:
        wanted = "a mapping from each agent's name to its marks"
    raise BadInput(f"{CONFIG_PATH}: `{key}` cannot be {value!r:.80}", hint=f"give {wanted}")
