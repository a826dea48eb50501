"""`init`, `uninstall` and `doctor`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from git_kaizen.agents.known import HOOK_SETTINGS
from git_kaizen.capture import briefs
from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.errors import BadInput, KaizenError, Refused
from git_kaizen.git.pull_refs import FETCHED_HEADS
from git_kaizen.git.repository import Repository
from git_kaizen.install import agent_settings
from git_kaizen.install.hooks import SWITCHED_OFF, Hooks, Route
from git_kaizen.store.read import notes_refs, private_refs
from git_kaizen.sync import remotes
from git_kaizen.sync.on_demand import first_fetch

_NO_LONGER_GUARDED = "this clone holds private records, which `git push --mirror` would now publish"


@click.command()
@click.argument("remote", required=False)
@click.option(
    "--push/--no-push",
    default=None,
    help="Whether `git push` publishes the records. Default: as before, at first yes.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(HOOK_SETTINGS), case_sensitive=False),
    help="Also add this agent's own hooks, which report its sessions. Repeatable.",
)
@click.option(
    "--brief/--no-brief",
    default=None,
    help="Whether its hook hands each new session a brief. Default: as before, at first no.",
)
@click.option(
    "--quote",
    type=click.Choice(briefs.QUOTES, case_sensitive=False),
    help="What that brief may quote of others' text.  [default: none]",
)
@json_option
def init(
    brief: bool | None,
    quote: str | None,
    remote: str | None,
    push: bool | None,
    agents: tuple[str, ...],
    as_json: bool,
) -> None:
    """Install the hooks and fetch the team's records.

    Records are exchanged with REMOTE and no other: by default the upstream's, else origin.
    It is safe to repeat.
    """
    if brief is not None and not agents:
        raise BadInput("a brief needs an agent's own hooks", hint="add --agent NAME")
    if quote and not brief:
        raise BadInput("--quote is a setting of the brief", hint="add --brief")
    repo = Repository()
    remote = remotes.choose_remote(repo, remote)
    push = remotes.read_remotes(repo).push if push is None else push
    edits = [agent_settings.plan_edit(repo, agent) for agent in dict.fromkeys(agents)]
    hooks = Hooks(repo)
    routes = hooks.install()
    for edit in edits:
        agent_settings.apply_edit(repo, edit)
    notices = remotes.connect(repo, remote, push=push)
    fetched, warnings = None, [SWITCHED_OFF] if hooks.are_switched_off() else []
    try:
        fetched = first_fetch(repo, remote) if remote else None
    except KaizenError as error:
        warnings.append(f"no records fetched: {error}; `git kaizen sync` tries again")
    if brief is not None:
        warnings += _set_briefs(repo, agents, (quote or "none") if brief else None)
    briefed = briefs.brief_settings(repo)
    warn(warnings)
    if as_json:
        print_json(
            {
                "hooks": [_as_json(route) for route in routes],
                "agents": {edit.agent: str(edit.file(repo)) for edit in edits},
                "briefs": briefed,
                "remote": remote,
                "push": push and remote is not None,
                "fetched": fetched,
                "warnings": warnings,
            }
        )
        return
    _show_routes(routes)
    if lines := hooks.lefthook_lines():
        say("The next `lefthook install` would displace them. To have lefthook run them instead,")
        say("add this to lefthook-local.yml and run `lefthook install`:")
        for line in lines:
            say(f"  {line}")
    for edit in edits:
        added = f"Sessions of {edit.agent} are recorded by hooks in {_shown(edit.file(repo))}."
        say(f"{added} {HOOK_SETTINGS[edit.agent].advice}".rstrip())
        if quoted := briefed.get(edit.agent):
            say(f"Each new one gets `git kaizen memory brief {edit.agent} --quote {quoted}`.")
    for notice in notices:
        say(notice)
    if fetched:
        say(f"Fetched {fetched} record(s) from {remote}.")


@click.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Undo `init`. The records and the fetched pull requests stay."""
    repo = Repository()
    refs = notes_refs(repo)
    keeps_private = private_refs(repo, refs) or (refs and not remotes.read_remotes(repo).push)
    agent_settings.undo_edits(repo)
    briefs.save_settings(repo, {})
    by_hand = Hooks(repo).uninstall()
    remotes.disconnect(repo)
    heads = len(repo.refs(FETCHED_HEADS))
    warn([_NO_LONGER_GUARDED] if keeps_private else [])
    if as_json:
        print_json({"left": [_as_json(route) for route in by_hand], "pulls_kept": heads})
        return
    say("Removed the hooks and settings. The records stay in refs/notes/kaizen.")
    if heads:
        say(f"{heads:,} pull request head(s) stay too, as the host may have dropped some.")
        say("To delete them:")
        listing = f"git for-each-ref --format='delete %(refname)' {FETCHED_HEADS}"
        say(f"  {listing} | git update-ref --stdin")
    for path in dict.fromkeys(route.path for route in by_hand):
        say(f"The git kaizen lines in {_shown(path)} now do nothing in this clone.")


@click.command()
@click.option("--fix", is_flag=True, help="Apply the cures that are safe.")
@json_option
def doctor(fix: bool, as_json: bool) -> int:
    """Prove that recording and sharing work.

    Uses no network. Exits 1 if anything is wrong.
    """
    from git_kaizen.install.doctor import examine, repair

    repo = Repository()
    fixed, findings = repair(repo) if fix else ([], examine(repo))
    wrong = sum(finding.wrong for finding in findings)
    rows = [("fixed", finding) for finding in fixed]
    rows += [("problem" if finding.wrong else "note", finding) for finding in findings]
    if as_json:
        listed = [
            {
                "name": f.name,
                "status": status,
                "cause": f.cause,
                "cure": f.cure,
                "fixable": bool(f.fix),
            }
            for status, f in rows
        ]
        print_json({"ok": not wrong, "findings": listed})
    else:
        for status, finding in rows:
            say(f"{status + ':':9}{finding.cause}")
            if status != "fixed" and finding.cure:
                say(f"  cure:  {finding.cure}")
        fixable = sum(finding.wrong and bool(finding.fix) for finding in findings)
        if not wrong:
            say("All is well: git reaches every hook, and every hook reaches git kaizen.")
        elif fixable and not fix:
            say(f"{wrong} problem(s); `git kaizen doctor --fix` cures {fixable}.")
        else:
            say(f"{wrong} problem(s).")
    return Refused.exit_code if wrong else 0


def _set_briefs(repo: Repository, agents: tuple[str, ...], quote: str | None) -> list[str]:
    """Switch them on, or off if `quote` is None. Returns the warnings."""
    others = {tool: old for tool, old in briefs.brief_settings(repo).items() if tool not in agents}
    briefs.save_settings(repo, others | (dict.fromkeys(agents, quote) if quote else {}))
    if quote:
        from git_kaizen.cli.memory import refresh_briefs

        try:
            refresh_briefs(repo)
        except KaizenError as error:
            return [f"no brief was made: {error}; `git kaizen memory refresh` tries again"]
    return []


def _show_routes(routes: list[Route]) -> None:
    if missing := [route for route in routes if route.via == "missing"]:
        say("Not finished: git runs this clone's hooks from files that are tracked or shared.")
        say("Add each line at the top of its file (below `#!`), or use git 2.54 or later.")
        for route in missing:
            say()
            say(f"{_shown(route.path)}{'' if route.path.exists() else ' (new, executable)'}:")
            say(f"  {route.line}")
        say()
    else:
        places = (route.path.parent if route.via == "file" else route.path for route in routes)
        shown = ", ".join(dict.fromkeys(map(_shown, places)))
        say(f"Agents' commits are recorded from now on, by hooks in {shown}.")


def _as_json(route: Route) -> dict[str, str | None]:
    line = route.line if route.via == "missing" else None
    return {"name": route.hook, "via": route.via, "path": str(route.path), "line": line}


def _shown(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)
