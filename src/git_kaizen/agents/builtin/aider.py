"""aider."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.agents.agent import Agent, Signs
from git_kaizen.agents.headless import PROVIDER_KEYS, Headless
from git_kaizen.agents.usage import Fields, Tokens, Usage, counts, inner, price


def _read_analytics(rows: Sequence[Fields]) -> list[Usage]:
    sent = [inner(row, "properties") for row in rows if row.get("event") == "message_send"]
    pairs = (counts(message, "prompt_tokens", "completion_tokens") for message in sent)
    tokens = Tokens.added(Tokens(input=prompt, output=reply) for prompt, reply in pairs)
    return (
        [Usage("aider", "aider", None, tokens, usd=price(sent[-1], "total_cost"))] if sent else []
    )


_HEADLESS = Headless(
    "aider --yes-always --no-auto-commits --no-gitignore --no-check-update --no-analytics"
    " --no-detect-urls --no-show-model-warnings --no-pretty --no-stream"
    ' --analytics-log "$HOME/usage.jsonl" --message "$(cat)"',
    credentials=PROVIDER_KEYS,
    endpoints=["OPENAI_API_BASE"],
    gives_dollars=True,
    # It exits 0 all the same. It tells the tokens of each request that succeeded.
    is_outage=lambda ended: ended.text.rfind("litellm.") > ended.text.rfind("Tokens: "),
    usage_files="usage.jsonl",
    read_usage_file=_read_analytics,
)

# Its optional subject prefix `aider: ` is no sign, because people write that too.
AGENT = Agent(
    Signs(
        emails=["aider@aider.chat", "noreply@aider.dev", "noreply@aider.chat"],
        author_suffixes=[" (aider)"],
        model_patterns=[r"aider \((.+)\)"],
    ),
    headless=_HEADLESS,
)
