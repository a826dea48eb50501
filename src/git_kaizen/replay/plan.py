"""A replay's plan: its arms and its limits."""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from git_kaizen.agents.headless import Headless
from git_kaizen.agents.known import HEADLESS
from git_kaizen.agents.usage import Tokens, digest
from git_kaizen.errors import BadInput
from git_kaizen.replay import fields
from git_kaizen.store.replays import DEFAULT_MARGIN, MOST_ARMS, MOST_TASKS, NAME
from git_kaizen.text import nearest, read_bytes, read_text
from git_kaizen.yaml_text import MAX_YAML_BYTES, parse_yaml

IN_HOME = "~/"
UNITS = "usd", "tokens"

_DEFAULT_CAPS = {"usd": 5.0, "tokens": 5e6}


@dataclass(frozen=True)
class Arm:
    """It has an `agent` or a `command`."""

    name: str
    agent: str = ""
    model: str = ""
    args: str = ""
    command: str = ""
    # From a path in the tree, or after `~/` in HOME, to the file to put there.
    files: Mapping[str, Path] = field(default_factory=dict)
    env: Mapping[str, str | None] = field(default_factory=dict)
    paths: tuple[Path, ...] = ()
    # Dollars for a million tokens of each sort.
    prices: Mapping[str, float] = field(default_factory=dict)

    @property
    def headless(self) -> Headless | None:
        return HEADLESS.get(self.agent)

    @property
    def units(self) -> tuple[str, ...]:
        """Those in which its spending can be told."""
        if not self.headless:
            return UNITS
        return ("usd",) if self.prices or self.headless.gives_dollars else ("tokens",)

    @property
    def description(self) -> dict[str, str]:
        """All that a record says of it."""
        return {key: getattr(self, key) for key in ("agent", "model") if getattr(self, key)}

    def command_line(self, caps: Mapping[str, float]) -> str:
        if not (headless := self.headless):
            return self.command
        words = ["--model", self.model] if self.model else []
        if headless.budget_option and "usd" in caps and not self.prices:
            words += [headless.budget_option, f"{caps['usd']:g}"]
        return " ".join(filter(None, [headless.command, shlex.join(words), self.args]))

    def price(self, tokens: Tokens) -> float:
        """The cache costs as much as other input, unless it has a price."""
        prices = self.prices
        return (
            sum(prices.get(sort, prices["input"]) * n for sort, n in tokens._asdict().items()) / 1e6
        )


@dataclass(frozen=True)
class ReplayPlan:
    name: str
    arms: Mapping[str, Arm]
    max_tasks: int = 60
    margin: float = DEFAULT_MARGIN
    seed: int = 0
    attempt_minutes: float = 30
    retries: int = 3
    # By unit: for all attempts together, and for one.
    budgets: Mapping[str, float] = field(default_factory=dict)
    caps: Mapping[str, float] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """More money or more tasks carry a replay on. Any other change makes a new one."""
        arms = [
            asdict(arm) | {"files": _contents(arm.files), "paths": list(map(str, arm.paths))}
            for arm in self.arms.values()
        ]
        return digest([self.name, arms, self.margin, self.seed, self.attempt_minutes, self.caps])

    @property
    def first_caps(self) -> dict[str, float]:
        """What an agent may spend on one attempt. It is fixed when the plan is registered."""
        shares = {unit: whole / (2 * len(self.arms)) for unit, whole in self.budgets.items()}
        return {unit: min(share, _DEFAULT_CAPS[unit]) for unit, share in shares.items()} | {
            **self.caps
        }


def read_plan(path: Path) -> ReplayPlan:
    document = parse_yaml(read_text(path, MAX_YAML_BYTES), str(path))
    values = fields.read(document, _PLAN_KEYS, str(path), required=["name", "arms"])
    arms = {name: _arm(name, given, path) for name, given in values.pop("arms").items()}
    budgets, caps = (
        {unit: values.pop(key) for unit in UNITS if (key := f"{start}_{unit}") in values}
        for start in ("budget", "attempt")
    )
    for arm in arms.values():
        if arm.agent and "usd" not in budgets:
            raise BadInput(
                f"{path}: `budget_usd` is missing, and the arm {arm.name} runs an agent",
                hint="give the most that the whole replay may cost, in dollars",
            )
        if arm.units == ("tokens",) and "tokens" not in budgets:
            raise BadInput(
                f"{path}: {arm.agent} reports no dollars, so the budget cannot hold for {arm.name}",
                hint="give the arm `prices: {input: 1.25, cache_read: 0.125, output: 10}` in "
                "dollars for a million tokens, or give the plan `budget_tokens`",
            )
    return ReplayPlan(arms=arms, budgets=budgets, caps=caps, **values)


def _arm(name: str, given: Any, plan: Path) -> Arm:
    source = f"{plan}, arm {name}"
    values = fields.read(given, _ARM_KEYS, source)
    if ("agent" in values) == ("command" in values):
        raise BadInput(f"{source}: it needs either `agent` or `command`", "give one of the two")
    if "agent" in values and values["agent"] not in HEADLESS:
        cure = f"{nearest(values['agent'], list(HEADLESS))}; `command` runs any other"
        raise BadInput(f"{source}: no built-in arm for the agent {values['agent']!r}", cure)
    if "command" in values and "args" in values:
        raise BadInput(f"{source}: `args` is only for an `agent`", "add them to the `command`")
    if values.get("command", "").startswith(IN_HOME):  # An attempt has another HOME.
        values["command"] = shlex.quote(str(Path.home())) + values["command"][1:]
    values["files"] = {to: _located(file, plan) for to, file in values.get("files", {}).items()}
    values["paths"] = tuple(_located(path, plan) for path in values.get("paths", ()))
    return Arm(name, **values)


def _located(name: str, plan: Path) -> Path:
    """Beside the plan, or else from the current folder."""
    for start in (plan.parent, Path()):
        if (found := start / os.path.expanduser(name)).exists():
            return Path(os.path.abspath(found))
    raise BadInput(f"{plan}: {name} does not exist", "give a path from the plan's folder")


def _contents(files: Mapping[str, Path]) -> dict[str, str]:
    """A file from the user's own HOME counts by its name, because a login changes with use."""
    return {
        to: "" if file == Path(to).expanduser() else hashlib.sha256(read_bytes(file)).hexdigest()
        for to, file in files.items()
    }


def _name(value: Any) -> str:
    if not NAME.fullmatch(name := fields.text(value)):
        raise ValueError
    return name


def _arms(value: Any) -> dict[str, Any]:
    if not 1 <= len(arms := fields.mapping(value)) <= MOST_ARMS:
        raise ValueError
    return {_name(name): given for name, given in arms.items()}


def _max_tasks(value: Any) -> int:
    if not 1 <= (count := fields.whole(value)) <= MOST_TASKS:
        raise ValueError
    return count


def _margin(value: Any) -> float:
    text = fields.text(value)
    margin = fields.amount(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if margin >= 1:
        raise ValueError
    return margin


def _files(value: Any) -> dict[str, str]:
    files = {
        os.path.normpath(fields.text(k)): fields.text(v) for k, v in fields.mapping(value).items()
    }
    if any({"", ".", "..", ".git"} & set(to.lower().split("/")) for to in files):
        raise ValueError
    return files


def _prices(value: Any) -> dict[str, float]:
    prices = {sort: fields.number(price) for sort, price in fields.mapping(value).items()}
    if not {"input", "output"} <= prices.keys() <= set(Tokens._fields):
        raise ValueError
    return prices


_NAMES = "letters, digits, `.`, `_` and `-`"
_PLAN_KEYS: fields.Keys = {
    "name": (_name, f"a name of {_NAMES}"),
    "arms": (_arms, f"a mapping of 1 to {MOST_ARMS} arms, with names of {_NAMES}"),
    "max_tasks": (_max_tasks, f"a whole number from 1 to {MOST_TASKS}"),
    "budget_usd": fields.AMOUNT,
    "budget_tokens": fields.COUNT,
    "attempt_usd": fields.AMOUNT,
    "attempt_tokens": fields.COUNT,
    "attempt_minutes": fields.AMOUNT,
    "margin": (_margin, "a share of the tasks between 0 and 1, such as 0.1"),
    "seed": (fields.whole, "a whole number"),
    "retries": (fields.whole, "a whole number"),
}
_ARM_KEYS: fields.Keys = {
    "agent": (lambda value: fields.text(value).lower(), f"one of {', '.join(HEADLESS)}"),
    "model": (fields.text, "the model's name, as the agent takes it"),
    "args": (fields.text, "more options for the agent, as one line"),
    "command": (fields.text, "one line for sh"),
    "files": (_files, "a mapping from paths in the tree, or after ~/, to files"),
    "env": fields.VARIABLES,
    "paths": (fields.texts, "a list of files or folders"),
    "prices": (_prices, "dollars for a million tokens: input, output, cache_read, cache_write"),
}
