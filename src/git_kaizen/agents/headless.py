"""How to run an agent unattended, with its web tools off."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from git_kaizen.agents.usage import Fields, Usage

# For the agents that work with any maker's models.
PROVIDER_KEYS = (
    *("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
    *("OPENROUTER_API_KEY", "DEEPSEEK_API_KEY"),
)


class Ended(NamedTuple):
    """`status` is None if a limit ended it. `rows` and `text` are the end of its output."""

    status: int | None
    rows: Sequence[Fields]
    text: str

    @property
    def last(self) -> Fields:
        return self.rows[-1] if self.rows else {}


class Headless(NamedTuple):
    # For `sh`, with the prompt on standard input. `--model NAME` and a plan's `args` are appended.
    command: str
    # The variables that hold its key, then those that only say where to send it.
    credentials: Sequence[str]
    endpoints: Sequence[str] = ()
    env: Mapping[str, str] = {}
    # Its settings, by their path in HOME.
    files: Mapping[str, str] = {}
    gives_dollars: bool = False
    # The option that stops it at so many dollars.
    budget_option: str = ""
    # For a first plan: names that always stand for the newest of their models.
    sample_models: Sequence[str] = ()
    # Whether its model could not be reached, as opposed to failing the task.
    is_outage: Callable[[Ended], bool] = lambda _: False
    # A pattern for JSON files in HOME that tell its usage, and the reader of one such file.
    usage_files: str = ""
    read_usage_file: Callable[[Sequence[Fields]], list[Usage]] = lambda _: []
