"""The files of the demo's first commit: its README, plans to register and ledgers to audit."""

from __future__ import annotations

import json

from git_kaizen.records import timestamp
from git_kaizen.text import DAY

SUGGESTIONS = (
    "git kaizen report",
    "git kaizen compare scaffolder refactorer",
    "git kaizen report --by label:prompt",
    "git kaizen reverts",
    "git kaizen audit",
    "git kaizen experiment evaluate",
    "git kaizen experiment register plans/too-good.yaml",
)
REGISTERED = ("plans/tests-first-prompt.yaml", "plans/plan-mode.yaml")

_README = """\
# A synthetic repository

`git kaizen demo` invented everything here: the code, the agents, the models and the verdicts.
The figures say nothing about any real agent. Try:

{commands}
    git kaizen experiment register plans/next-prompt.yaml
    git kaizen audit ledgers/guard.jsonl
    git kaizen review --pending
    git kaizen metrics show tdd-workflow
"""
_PLANS = {
    "tests-first-prompt": """\
hypothesis: Asking for tests first makes the work last.
metric: line_survival
ledger: history
treatment: {prompt: v2}
control: {prompt: v1}
min_sample: 250
min_improvement: 0.08
""",
    "plan-mode": """\
hypothesis: Planning before editing makes the work last.
metric: line_survival
ledger: history
treatment: {plan: first}
control: {plan: none}
min_sample: 600
min_improvement: 0.05
""",
    "next-prompt": """\
hypothesis: A shorter prompt does better than the work so far.
metric: line_survival
ledger: history
treatment: {prompt: v3}
min_sample: 300
min_improvement: 0.06
""",
    "too-good": """\
hypothesis: With the new prompt, far more sessions have real value.
metric: real_value_rate
ledger: sessions
treatment: {prompt: v3}
min_sample: 60
min_improvement: 0.34
""",
}


def first_files(tip: int) -> dict[str, str]:
    deadline = timestamp(tip + 365 * DAY)[:10]
    return {
        "README.md": _README.format(commands="\n".join(f"    {line}" for line in SUGGESTIONS)),
        ".gitignore": ".kaizen/metrics/\n",
        "ledgers/guard.jsonl": "".join(json.dumps(_attempt(tip, n)) + "\n" for n in range(60)),
        "ledgers/watchdog.json": "{}\n",
        **{
            f"plans/{name}.yaml": f"name: {name}\n{body}deadline: {deadline}\n"
            for name, body in _PLANS.items()
        },
    }


def _attempt(tip: int, number: int) -> dict[str, str]:
    """A guard's row that names no session. Only the later ones say what was decided."""
    row = {"timestamp": timestamp(tip - (140 - number) * DAY), "tool": "shell"}
    return row | ({"decision": "allow" if number % 5 else "deny"} if number >= 48 else {})
