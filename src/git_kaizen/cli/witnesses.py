"""`event` and `review`."""

from __future__ import annotations

from typing import Any

import click

from git_kaizen.capture.identity import identify
from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.selection import progress_bar, query_options
from git_kaizen.errors import BadInput
from git_kaizen.git.repository import Repository
from git_kaizen.ledgers.witnesses import event_fields, verdict_fields
from git_kaizen.metrics.window import Query
from git_kaizen.records import new_record, timestamp
from git_kaizen.store.append import append, delay_warnings
from git_kaizen.store.parse import EVENT_TYPES, VERDICTS
from git_kaizen.store.placement import newest_commit
from git_kaizen.store.read import read_records
from git_kaizen.views import figures
from git_kaizen.views.figures import wrapped

_SAMPLE = 10


@click.command()
@click.argument(
    "kind",
    metavar="TYPE",
    shell_complete=lambda _, __, start: [word for word in EVENT_TYPES if word.startswith(start)],
)
@click.option("--session", required=True, metavar="ID", help="The session that it happened to.")
@click.option("--name", metavar="NAME", help="The acceptance check, or the rule that denied.")
@click.option("--passed/--failed", default=None, help="The result of an acceptance check.")
@json_option
def event(kind: str, session: str, name: str | None, passed: bool | None, as_json: bool) -> None:
    """Record what a guard, a watchdog or CI saw.

    TYPE is watch (a guard saw this session), denial, stall, resume or acceptance. An acceptance
    check without a result is declared, and counts as not passed until its name gets one.
    """
    fields = event_fields({"type": kind, "session_id": session, "name": name, "passed": passed})
    if passed is not None and "passed" not in fields:
        raise BadInput(f"a {fields['type']} has no result", "leave out --passed and --failed")
    warnings = []
    if fields["type"] == "acceptance" and passed is None and name is None:
        warnings.append("with neither --name nor a result, this check can never count as passed")
    text = f"Recorded the {fields['type']} of session {fields['session_id']}."
    _store(Repository(), new_record("event", **fields), text, warnings, as_json)


@click.command()
@click.argument("session", required=False)
@click.argument(
    "verdict",
    required=False,
    shell_complete=lambda _, __, start: [word for word in VERDICTS if word.startswith(start)],
)
@click.option("--reviewer", metavar="NAME", help="Who judged it. Needed with a verdict.")
@click.option("--pending", is_flag=True, help="List a random sample of unreviewed sessions.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=_SAMPLE,
    show_default=True,
    metavar="N",
    help="The size of that sample.",
)
@query_options
@json_option
def review(
    session: str | None,
    verdict: str | None,
    reviewer: str | None,
    pending: bool,
    limit: int,
    query: Query,
    as_json: bool,
) -> None:
    """Judge a session good, suspect or broken.

    Each reviewer's latest verdict stands, and the worst of those decides. A session cannot review
    itself. The options of the window are for --pending.
    """
    if pending and session is None:
        _list_pending(query, limit, as_json)
        return
    if pending or None in (session, verdict, reviewer):
        raise BadInput(
            "give either SESSION, VERDICT and --reviewer, or --pending",
            hint="as in `git kaizen review SESSION good --reviewer NAME`",
        )
    repo = Repository()
    who = identify(repo)
    given = {"session_id": session, "verdict": verdict, "reviewer": reviewer}
    fields = verdict_fields(given | {"reviewer_session": who.session_id if who else None})
    session, warnings = fields["session_id"], []
    if not any(r.kind != "verdict" and r.text("session_id") == session for r in read_records(repo)):
        warnings.append(f"session {session} is unknown to the records; the verdict is kept")
    text = f"Recorded that {fields['reviewer']} judged session {session} {fields['verdict']}."
    _store(repo, new_record("verdict", **fields), text, warnings, as_json)


def _store(
    repo: Repository, record: dict[str, Any], text: str, warnings: list[str], as_json: bool
) -> None:
    warn(delay_warnings(append(repo, [record], newest_commit(repo, record["session_id"]))))
    warn(warnings)
    if as_json:
        print_json({"warnings": warnings, "record": record})
    else:
        say(text)


def _list_pending(query: Query, limit: int, as_json: bool) -> None:
    from git_kaizen.queries.audit import review_sample

    with progress_bar() as progress:
        sample = review_sample(Repository(), query, limit, progress)
    drawn = sample.drawn
    warn(sample.warnings)
    if as_json:
        sessions = [
            {
                "session_id": session.id,
                "agent": session.author.agent,
                "began": timestamp(session.began),
                "commits": [item.commit.oid for item in session.work],
            }
            for session in drawn
        ]
        print_json({"warnings": sample.warnings, "pending": sample.pending, "sessions": sessions})
        return
    waiting = figures.plural(sample.pending, "unreviewed session")
    say(f"{len(drawn):,} of {waiting}, drawn at random.")
    for session in drawn:
        commits = [item.commit.oid[:10] for item in session.work]
        say(f"{session.id}  {figures.day(session.began)}  {session.author.shown}")
        for line in wrapped("  ", f"git show {' '.join(commits)}" if commits else "no commits"):
            say(line)
