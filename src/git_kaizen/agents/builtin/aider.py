"""aider."""

from git_kaizen.agents.agent import Agent, Signs

# Its optional subject prefix `aider: ` is no sign, because people write that too.
AGENT = Agent(
    Signs(
        emails=["aider@aider.chat", "noreply@aider.dev", "noreply@aider.chat"],
        author_suffixes=[" (aider)"],
        model_patterns=[r"aider \((.+)\)"],
    )
)
