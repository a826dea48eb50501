"""A second, small repository with real tests, and two scripted agents to replay it with."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from git_kaizen.git.invented import InventedHistory
from git_kaizen.text import DAY

REPLAY_FOLDER = "replay"
REPLAY_COMMAND = f"git -C {REPLAY_FOLDER} kaizen replay run plan.yaml"

_AUTHOR = "Demo maintainer <maintainer@example.com>"
# The order of the tasks follows from their ids, and so from their dates.
_START = 1_780_000_000


class _Feature(NamedTuple):
    signature: str
    message: str
    body: str
    check: str
    # A later commit's message, the body that it put in, and its test.
    fix: tuple[str, str, str] | None = None
    # What the hasty agent writes, if that is not the original.
    guess: str | None = None


_FEATURES = [
    _Feature(
        "average(prices)",
        "Give the average of a basket's prices",
        "sum(prices) / len(prices)",
        "average([2, 4]) == 3",
        ("Fix a crash on an empty basket", "sum(prices) / max(1, len(prices))", "average([]) == 0"),
    ),
    _Feature(
        "discounted(price, off)",
        "Take an amount off a price",
        "price - off",
        "discounted(10, 3) == 7",
        ("Fix negative prices after a discount", "max(0, price - off)", "discounted(2, 3) == 0"),
    ),
    _Feature(
        "same_code(one, other)",
        "Compare coupon codes without regard to case",
        "one.lower() == other.lower()",
        "same_code('SALE', 'sale')",
        (
            "Fix coupon codes that were pasted with spaces",
            "one.strip().lower() == other.strip().lower()",
            "same_code('SALE ', 'sale')",
        ),
    ),
    _Feature("total(prices)", "Add up a basket's prices", "sum(prices)", "total([2, 4]) == 6"),
    _Feature(
        "boxes(n)",
        "Count the boxes of six for an order",
        "-(-n // 6)",
        "boxes(7) == 2",
        guess="n // 6",
    ),
    _Feature(
        "cents(x)",
        "Turn dollars into whole cents",
        "round(x * 100)",
        "cents(0.29) == 29",
        guess="int(x * 100)",
    ),
    _Feature(
        "is_free(x)", "Ship for free from 50 dollars on", "x >= 50", "is_free(50)", guess="x > 50"
    ),
    _Feature(
        "label(n)",
        "Pad order numbers to five digits",
        "f'{n:05}'",
        "label(7) == '00007'",
        guess="f'{n:5}'",
    ),
    _Feature(
        "newest(ids)",
        "Find the highest of some order ids",
        "max(ids, key=int)",
        "newest(['9', '10']) == '10'",
        guess="max(ids)",
    ),
    _Feature(
        "nights(a, b)",
        "Count the nights between two days",
        "b - a",
        "nights(1, 3) == 2",
        guess="b - a + 1",
    ),
    _Feature(
        "quarter(m)",
        "Give the quarter that a month is in",
        "(m + 2) // 3",
        "quarter(3) == 1",
        guess="m // 3 + 1",
    ),
    _Feature(
        "tags(s)",
        "Split tags at any run of spaces",
        "s.split()",
        "tags('a  b') == ['a', 'b']",
        guess="s.split(' ')",
    ),
    _Feature(
        "top(xs)",
        "List the two dearest prices, dearest first",
        "sorted(xs)[:-3:-1]",
        "top([1, 3, 2]) == [3, 2]",
        guess="sorted(xs)[-2:]",
    ),
    _Feature(
        "unique(xs)",
        "Drop repeated items and keep their order",
        "list(dict.fromkeys(xs))",
        "unique([2, 1, 2]) == [2, 1]",
        guess="sorted(set(xs))",
    ),
]
_CONFIG = "replay:\n  test: python3 run_tests.py {junit} {tests}\n"
_RUNNER = '''\
"""Runs the test files that it is given, and writes JUnit XML."""

import runpy
import sys
from xml.etree import ElementTree

suite = ElementTree.Element("testsuite")
for path in sys.argv[2:]:
    for name, test in runpy.run_path(path).items():
        if name.startswith("test_"):
            case = ElementTree.SubElement(suite, "testcase", classname=path, name=name)
            try:
                test()
            except Exception as error:
                ElementTree.SubElement(case, "failure", message=repr(error))
ElementTree.ElementTree(suite).write(sys.argv[1])
'''
_AGENT = '''\
"""No model: it looks its answer up by the prompt's first line, and reports an invented cost."""

import json
import sys

answers = json.load(open("answers.json"))
path, text = answers["by_subject"][sys.stdin.readline().strip()]
with open(path, "w") as file:
    file.write(text)
usage = {"input_tokens": 90_000, "output_tokens": 4_000}
print(json.dumps({"total_cost_usd": answers["usd"], "usage": usage}))
'''
_PLAN = """\
name: careful-or-hasty
arms:
  careful:
    command: python3 agent.py
    files: {agent.py: agents/agent.py, answers.json: agents/careful.json}
  hasty:
    command: python3 agent.py
    files: {agent.py: agents/agent.py, answers.json: agents/hasty.json}
budget_usd: 20
"""


def build_replay(folder: Path) -> None:
    first = {".kaizen/config.yaml": _CONFIG, "run_tests.py": _RUNNER, "shop/__init__.py": ""}
    commits, careful, hasty = [("Start the synthetic shop", first)], {}, {}
    for feature in _FEATURES:
        path, text = _module(feature, feature.body)
        commits.append((feature.message, dict([(path, text), _tests(feature, feature.check)])))
        careful[feature.message] = _module(feature, feature.fix[1] if feature.fix else feature.body)
        hasty[feature.message] = _module(feature, feature.guess or feature.body)
    for feature in _FEATURES:
        if feature.fix:
            message, body, check = feature.fix
            careful[message] = hasty[message] = _module(feature, body)
            commits.append(
                (message, dict([careful[message], _tests(feature, feature.check, check)]))
            )
    agents = {"plan.yaml": _PLAN, "agents/agent.py": _AGENT}
    for name, answers, usd in (("careful", careful, 0.42), ("hasty", hasty, 0.25)):
        agents[f"agents/{name}.json"] = json.dumps({"usd": usd, "by_subject": answers}, indent=1)
    history = InventedHistory()
    for day, (message, files) in enumerate([*commits, ("Add two scripted agents", agents)]):
        history.commit(files, message, _AUTHOR, _START + day * DAY)
    history.write(folder)


def _module(feature: _Feature, body: str) -> tuple[str, str]:
    name = feature.signature.partition("(")[0]
    return f"shop/{name}.py", f"def {feature.signature}:\n    return {body}\n"


def _tests(feature: _Feature, *checks: str) -> tuple[str, str]:
    name = feature.signature.partition("(")[0]
    tests = (
        f"def test_{title}():\n    from shop.{name} import {name}\n\n    assert {check}\n"
        for title, check in zip((name, "edge_case"), checks, strict=False)
    )
    return f"tests/test_{name}.py", "\n\n".join(tests)
