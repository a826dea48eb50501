"""A replay's tasks, and what a plan would do with them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from git_kaizen.queries.replays import Preview, TaskList
from git_kaizen.replay.tasks import REASONS, Drop, Task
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
    Span,
    Table,
    Text,
    with_code,
)
from git_kaizen.views.figures import plural

_ENOUGH_TASKS = 30


def tasks_json(found: TaskList) -> dict[str, Any]:
    dropped = [{"commit": drop.commit, "reason": drop.reason} for drop in found.dropped]
    tasks = list(map(_task_json, found.tasks))
    return {"warnings": found.warnings, "tasks": tasks, "dropped": dropped}


def tasks_document(found: TaskList, *, has_older: bool) -> Document:
    tasks, traps = found.tasks, sum(len(task.traps) for task in found.tasks)
    changes = plural(len(tasks) + len(found.dropped), "change")
    lead = f"Found {plural(len(tasks), 'task')} with {plural(traps, 'trap')} in {changes}."
    blocks: list[Block] = [Paragraph(lead, "lead"), *_task_table(tasks)]
    if reasons := Counter(drop.reason for drop in found.dropped).most_common():
        rows = [(f"{count:,}", with_code(f"dropped: {REASONS[why]}")) for why, count in reasons]
        blocks.append(Facts(rows))
    blocks.append(Details("Prompts and dropped changes", _details(found)))
    if has_older and len(tasks) < _ENOUGH_TASKS:
        step: list[Span] = [
            "Few tasks tell little. For more: ",
            Command("git kaizen replay tasks --all"),
        ]
    else:
        step = ["--full has the prompts. Next: ", Command("git kaizen replay run PLAN --dry-run")]
    return Document([*blocks, Paragraph(step, "action")], "Tasks to replay", found.warnings)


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
        lead = f"{found.replay.name} has no attempt left to make."
    commands = [Entry(name, [Paragraph(Command(line))]) for name, line in found.commands.items()]
    blocks = [Paragraph(lead, "lead"), *commands, *_task_table(found.tasks)]
    return Document(blocks, found.replay.name, found.warnings)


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
        prompt = Listing(task.prompt.rstrip().split("\n"))
        yield Entry([f"{task.commit[:8]} ", Clipped(task.subject)], [prompt, *traps])
    if found.dropped:
        rows: list[list[Text]] = [
            [d.commit[:8], _why(d), Clipped(d.subject)] for d in found.dropped
        ]
        yield Table(["dropped", "reason", "subject"], rows, word_columns=[1, 2], is_wide=True)


def _why(drop: Drop) -> str:
    return f"{drop.reason} ({drop.detail})" if drop.detail else drop.reason
