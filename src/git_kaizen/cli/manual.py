"""`manual`: the man page and the command reference, both made from the commands themselves."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass

import click

_INTRODUCTION = (
    "git kaizen reads a repository's history, and the records in `refs/notes/kaizen`, to tell "
    "which coding agent, model or prompt does work that lasts. Start with `git kaizen report` in "
    "any repository, or with `git kaizen demo DIR`. Results go to standard output, warnings and "
    "progress to standard error. `-h` after any command shows its usage."
)
_TABLES = {
    "Exit status": [
        ("0", "Done."),
        ("1", "A check failed or a plan was refused."),
        ("2", "Bad usage or input."),
        ("3", "Not enough evidence for a gate."),
        ("4", "Git or git kaizen failed."),
    ],
    "Environment": [
        ("KAIZEN_AGENT", "The agent that is committing. It outranks the agents' own variables."),
        ("KAIZEN_SESSION", "Its session id."),
        ("KAIZEN_MODEL", "Its model."),
        ("KAIZEN_LABELS", "Labels to compare sessions by, such as `prompt=v2,arm=b`."),
        ("KAIZEN_DEBUG", "If set, an internal failure shows its traceback."),
        ("NO_COLOR", "If set, tables have no colours."),
    ],
    "Files": [
        (".kaizen/config.yaml", "The repository's settings."),
        ("refs/notes/kaizen", "The records. `git notes --ref=kaizen show` reads them."),
    ],
}


@dataclass(frozen=True)
class _Entry:
    name: str
    usage: str
    paragraphs: list[str]
    options: list[tuple[str, str]]


@click.command()
@click.option("--markdown", is_flag=True, help="Print the command reference as Markdown.")
def manual(markdown: bool) -> None:
    """Print the man page's source.

    pip and pipx install the page. Where `git help kaizen` finds none, save this as
    `~/.local/share/man/man1/git-kaizen.1`.
    """
    entries = list(_entries(click.get_current_context().find_root()))
    click.echo("\n".join(_markdown(entries) if markdown else _roff(entries)))


def _entries(parent: click.Context) -> Iterator[_Entry]:
    assert isinstance(parent.command, click.Group)
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        if command is None or command.hidden:
            continue
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from _entries(context)
            continue
        text = inspect.cleandoc(command.help or "").partition("\f")[0].replace("\b", "")
        options = [option for option in command.params if isinstance(option, click.Option)]
        records = filter(None, (option.get_help_record(context) for option in options))
        yield _Entry(
            context.command_path.removeprefix("git kaizen "),
            " ".join([context.command_path, *command.collect_usage_pieces(context)]),
            [" ".join(paragraph.split()) for paragraph in text.split("\n\n")],
            [(flags, " ".join(meaning.split())) for flags, meaning in records],
        )


def _markdown(entries: list[_Entry]) -> Iterator[str]:
    yield from ("<!-- Made by .ci/reference; edit the commands, not this page. -->", "")
    yield from ("# Commands", "", _INTRODUCTION, "", "| Command | Does |", "|---|---|")
    for entry in entries:
        yield f"| [`{entry.name}`](#{entry.name.replace(' ', '-')}) | {entry.paragraphs[0]} |"
    for entry in entries:
        yield from ("", f"## {entry.name}", "", f"    {entry.usage}")
        for paragraph in entry.paragraphs:
            yield from ("", paragraph)
        yield from _markdown_table("Option", entry.options)
    for title, rows in _TABLES.items():
        yield from ("", f"## {title}", *_markdown_table(title, rows))


def _markdown_table(heading: str, rows: list[tuple[str, str]]) -> Iterator[str]:
    if rows:
        yield from ("", f"| {heading} | Meaning |", "|---|---|")
    for term, meaning in rows:
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{term}`", meaning)) + " |"


def _roff(entries: list[_Entry]) -> Iterator[str]:
    yield from ('.TH GIT\\-KAIZEN 1 "" "git kaizen" "Git Manual"', ".nh", ".ad l", ".SH NAME")
    yield r"git\-kaizen \- find out which coding agent, model or prompt does work that lasts"
    yield from (".SH SYNOPSIS", _roff_text("`git kaizen` COMMAND [OPTIONS] [ARGUMENTS]"))
    yield from (".SH DESCRIPTION", _roff_text(_INTRODUCTION), ".SH COMMANDS")
    for entry in entries:
        yield f'.SS "{_roff_text(entry.usage)}"'
        for paragraph in entry.paragraphs:
            yield from (".PP", _roff_text(paragraph))
        yield from _roff_list(entry.options)
    for title, rows in _TABLES.items():
        yield from (f".SH {title.upper()}", *_roff_list(rows))
    yield from (".SH SEE ALSO", _roff_text("`git-notes`(1), `githooks`(5)"))


def _roff_list(rows: list[tuple[str, str]]) -> Iterator[str]:
    for term, meaning in rows:
        yield from (".TP", _roff_text(f"`{term}`"), _roff_text(meaning))


def _roff_text(text: str) -> str:
    """What is in backticks becomes bold. The leading `\\&` keeps a dot from starting a request."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    text = re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)
    return r"\&" + re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text)
