"""All that the rest of git kaizen knows about an agent. Every part is optional."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from git_kaizen.agents.headless import Headless
from git_kaizen.agents.usage import Fields, Reader

GITHUB = "@users.noreply.github.com"
# How long an agent should wait for our hook. Codex grants no more at the end of a session.
HOOK_SECONDS = 3


class Signs(NamedTuple):
    """How commits and processes show the agent. `agents:` in the config adds to these."""

    # Whole addresses, as author or co-author.
    emails: Sequence[str] = ()
    # Addresses that count only as author. As co-author, the agent suggested an edit in a review.
    author_emails: Sequence[str] = ()
    # Its names in other tools' data, and in lines such as `Assisted-by` and `Generated with`.
    aliases: Sequence[str] = ()
    # Endings of the author's name.
    author_suffixes: Sequence[str] = ()
    # Beginnings of the subject.
    subject_prefixes: Sequence[str] = ()
    # Beginnings of a line of the message, after any leading symbol.
    message_marks: Sequence[str] = ()
    # Regular expressions for a display name that is a model, or holds it in a group.
    model_patterns: Sequence[str] = ()
    # Trailers whose value is a session id, or a URL that ends in one.
    session_trailers: Sequence[str] = ()
    # Beginnings of a URL that ends in a session id, and is a line of the message.
    session_urls: Sequence[str] = ()
    # Proof that it started this process: `NAME`, `NAME=value`, `NAME=prefix*` or a file's path.
    markers: Sequence[str] = ()
    # The variables or files that hold its session id, the best first.
    session_variables: Sequence[str] = ()
    # `old=new`, where a variable begins the id otherwise than the agent's trailers do.
    session_prefixes: Sequence[str] = ()
    # The agent that it was made from, and whose markers and output it may still have.
    fork_of: Sequence[str] = ()
    # For an agent that may hide our variables from its commands: prefixes that it lets through.
    kept_prefixes: Sequence[str] = ()


def context_for_session_start(brief: str, _sent: Fields) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": brief}}


class HookSettings(NamedTuple):
    """Where the agent reads its lifecycle hooks from, and in which format."""

    path: str
    # Its events, each with ours: start, end, model, denial, tool-failure, or before-shell and
    # after-shell for an agent whose shell runs no git hook.
    events: Mapping[str, str]
    # Whether an event holds groups of handlers, rather than handlers.
    nested: bool = True
    time_limit: tuple[str, int] = ("timeout", HOOK_SECONDS)
    command_key: str = "command"
    shell_tool: str = ""
    # Whether the file is one person's, so that git must ignore it.
    is_personal: bool = False
    # What the session-start hook prints to add a text to the model's context, given its input.
    context: Callable[[str, Fields], dict[str, Any]] = context_for_session_start
    # What the user must still do before the hooks run.
    advice: str = ""
    # Whether any event tells the session's model.
    tells_model: bool = True

    @property
    def reports_denials(self) -> bool:
        return not {"denial", "tool-failure"}.isdisjoint(self.events.values())


class HookInput(NamedTuple):
    """The fields of what the agent sends to a hook, the best first. `a.b` is `b` inside `a`."""

    session: Sequence[str] = ("session_id",)
    model: Sequence[str] = ("model",)
    tool_call: Sequence[str] = ("tool_use_id",)
    # Whether a tool failed because it was denied.
    is_denial: Callable[[Fields], bool] | None = None
    # For an agent that also runs others' hooks: whether it sent this to a hook of the named one.
    is_sender: Callable[[Fields, str], bool] | None = None


class Resuming(NamedTuple):
    """The words of its command line that continue an earlier session."""

    by_id: Sequence[str] = ()
    latest: Sequence[str] = ()
    fork: Sequence[str] = ()


class Models(NamedTuple):
    """The models of the agent's maker."""

    # A regular expression for the first word of their names.
    family: str
    # As routers and people write it before such a name.
    maker: str = ""
    # Words that people write without the family's name.
    sizes: Sequence[str] = ()
    # Gives the one spelling of a name that is in lower case, with dashes and without a date.
    spell: Callable[[str], str] = str


class InCcusage(NamedTuple):
    """How to know the agent's sessions where ccusage does not name their agent."""

    # A regular expression for what it puts before the session's id.
    id_prefix: str = ""
    # Decides by the row and the names of its models.
    is_its_row: Callable[[Fields, Sequence[str]], bool] | None = None
    # The folder in which the agent makes worktrees that it later removes.
    worktrees: str = ""


class Agent(NamedTuple):
    signs: Signs = Signs()
    # Whether its name alone may be a person's.
    has_given_name: bool = False
    hooks: HookSettings | None = None
    hook_input: HookInput = HookInput()
    resuming: Resuming = Resuming()
    # Reads what it prints when it runs without a terminal.
    output: type[Reader] | None = None
    # Whether the input tokens that Entire stores for it include the cached ones.
    entire_counts_cache_twice: bool = False
    ccusage: InCcusage = InCcusage()
    models: Models | None = None
    headless: Headless | None = None
