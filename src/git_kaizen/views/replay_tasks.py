"""A replay's tasks, and what a plan would do with them."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from git_kaizen.agents.known import HEADLESS
from git_kaizen.queries.replays import Preview, TaskList
from git_kaizen.replay.tasks import REASONS, Task
from git_kaizen.views.document import (
    Block,
    Clipped,
    Command,
    Details,
    Document,
    Entry,
    Facts,
    Listing,
    Paragraph,
    Table,
    Text,
    with_code,
)
from git_kaizen.views.figures import plural

_ENOUGH_TASKS = 30
_SAMPLE_ARMS = [
    f"  {model}: {{agent: {agent}, model: {model}}}"
    for agent, headless in HEADLESS.items()
    for model in headless.sample_models
]
_PLAN = ["name: first", "arms:", *_SAMPLE_ARMS, "budget_usd: 50"]


def tasks_json(found: TaskList) -> dict[str, Any]:
    dropped = [{"commit": drop.commit, "reason": drop.reason} for drop in found.dropped]
    tasks = list(map(_task_json, found.tasks))
    return {"warnings": found.warnings, "tasks": tasks, "dropped": dropped}


def tasks_document(found: TaskList, *, has_older: bool, full: bool) -> Document:
    tasks, traps = found.tasks, sum(len(task.traps) for task in found.tasks)
    changes = plural(len(tasks) + len(found.dropped), "change")
    lead = f"Found {plural(len(tasks), 'task')} with {plural(traps, 'trap')} in {changes}."
    blocks: list[Block] = [Paragraph(lead, "lead"), *_task_table(tasks)]
    if reasons := Counter(drop.reason for drop in found.dropped).most_common():
        rows = [(f"{count:,}", with_code(f"dropped: {REASONS[why]}")) for why, count in reasons]
        blocks.append(Facts(rows))
    blocks.append(Details("Prompts and dropped changes", _details(found)))
    if not full:
        blocks.append(Paragraph("--full has the prompts and each dropped change.", "note"))
    if has_older and len(tasks) < _ENOUGH_TASKS:
        more = Command("git kaizen replay tasks --all")
        blocks.append(Paragraph(["Few tasks tell little. For more: ", more], "action"))
    if tasks:
        blocks += [
            Entry("Next, save a plan such as this as plan.yaml:", [Listing(_PLAN)]),
            Paragraph(["Then: ", Command("git kaizen replay run plan.yaml --dry-run")], "action"),
        ]
    return Document(blocks, "Tasks to replay", found.warnings)


def preview_json(found: Preview) -> dict[str, Any]:
    arms = [{"name": name, "command": command} for name, command in found.commands.items()]
    return {
        "warnings": found.warnings,
        "name": found.replay.name,
        "dry_run": True,
        "tasks": list(map(_task_json, found.tasks)),
        "arms": arms,
        "attempts": found.attempts,
        "most_usd": found.most.get("usd"),
        "most_tokens": found.most.get("tokens"),
    }


def preview_document(found: Preview) -> Document:
    spelt = {"usd": "${:,.2f}", "tokens": "{:,.0f} tokens"}
    most = " and ".join(spelt[unit].format(amount) for unit, amount in found.most.items())
    lead = (
        f"{found.replay.name} would make up to {plural(found.attempts, 'attempt')} on "
        f"{plural(len(found.tasks), 'task')}, each of at most {found.minutes:g} minutes. "
    )
    lead += f"They can cost at most {most}." if most else "The plan sets no limit to their cost."
    if not found.attempts:
        show = Command(f"git kaizen replay show {found.replay.name}")
        lead = f"{found.replay.name} has no attempt left to make."
        blocks: list[Block] = [Paragraph(lead, "lead"), Paragraph(["Next: ", show], "action")]
        return Document(blocks, found.replay.name, found.warnings)
    commands = [Entry(name, [Paragraph(Command(line))]) for name, line in found.commands.items()]
    blocks = [Paragraph(lead, "lead"), *commands, *_task_table(found.tasks)]
    return Document(blocks, found.replay.name, found.warnings)


def export_document(found: TaskList, folder: Path) -> Document:
    lead = f"Wrote {plural(len(found.tasks), 'task')} to {folder}, with solutions and tests."
    run = Command(f"harbor run -p {shlex.quote(str(folder))} -a AGENT -m MODEL")
    read = Command("git kaizen metrics import jobs --replay NAME")
    steps: list[Text] = [["Next: ", run], ["Then: ", read]]
    if not found.tasks:
        lead = "No change is a task, so there is nothing to export."
        steps = [["For the reasons: ", Command("git kaizen replay tasks")]]
    blocks = [Paragraph(lead, "lead"), *(Paragraph(step, "action") for step in steps)]
    return Document(blocks, "Exported tasks", found.warnings)


def _task_json(task: Task) -> dict[str, Any]:
    return {
        "commit": task.commit,
        "base": task.base,
        "prompt": task.prompt,
        "tests": task.tests,
        "traps": len(task.traps),
        "fixes": [trap.fix for trap in task.traps],
    }


def _task_table(tasks: Sequence[Task]) -> list[Block]:
    rows = [[f"{t.commit[:8]} {t.subject}", f"{t.tests:,}", str(len(t.traps))] for t in tasks]
    return [Table(["task", "tests", "traps"], rows)] if rows else []


def _details(found: TaskList) -> Iterator[Block]:
    for task in found.tasks:
        traps = [Paragraph(f"Trap: the tests of {trap.fix[:8]}", "note") for trap in task.traps]
        prompt = Listing(task.prompt.rstrip().expandtabs(4).split("\n"))
        yield Entry([f"{task.commit[:8]} ", Clipped(task.subject)], [prompt, *traps])
    if found.dropped:
        rows: list[list[Text]] = [
            [d.commit[:8], d.reason, Clipped(d.subject)] for d in found.dropped
        ]
        yield Table(["dropped", "reason", "subject"], rows, word_columns=[1, 2], is_wide=True)
    if details := [
        (drop.commit[:8], Command(drop.detail)) for drop in found.dropped if drop.detail
    ]:
        yield Entry("Logs, and the private names that tests use", [Facts(details)])
