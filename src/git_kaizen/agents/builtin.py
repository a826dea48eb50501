"""How each coding agent shows itself: the one table, which `agents:` in the config extends.

Plain data, because the commit path reads it. Every column is a list of strings:

emails             whole addresses, as author or co-author
aliases            its names in git-ai's notes, Entire's checkpoints, `Made-with` and `Assisted-by`
author_suffixes    endings of the author's name
subject_prefixes   beginnings of the subject; none is built in, as people also write `aider: `
message_marks      beginnings of a message line, after any leading symbol
model_patterns     regular expressions for a display name that is a model, or holds it in a group
session_trailers   trailers whose value is a session id, or a URL that ends in one
markers            proof that it started this process: `NAME`, `NAME=value` or `NAME=prefix*`
session_variables  variables that hold its session id, the best first

In the last two, a built-in row may also name a file by its absolute path.

Below the table are the words by which the names of models and of bots are known.
"""

from __future__ import annotations

COLUMNS = (
    "emails",
    "aliases",
    "author_suffixes",
    "subject_prefixes",
    "message_marks",
    "model_patterns",
    "session_trailers",
    "markers",
    "session_variables",
)
_GITHUB = "@users.noreply.github.com"

AGENTS: dict[str, dict[str, list[str]]] = {
    "claude": {
        "emails": [
            "noreply@anthropic.com",
            "242468646+claude" + _GITHUB,
            "41898282+claude[bot]" + _GITHUB,
        ],
        "aliases": ["claude-code", "claude-web"],
        "message_marks": ["Generated with [Claude Code]", "Generated with Claude Code"],
        "model_patterns": [
            r"Claude (?:[A-Z][a-z]+ )?\d[^<]*",
            r"(?:Claude )?(?:Opus|Sonnet|Haiku)(?: \d[^<]*)?",
            r"claude-[a-z-]*\d[\w.-]*",
        ],
        "session_trailers": ["Claude-Session"],
        # CLAUDECODE is no proof: IDE extensions set it in terminals where a person types.
        "markers": [
            "CLAUDE_CODE_CHILD_SESSION=1",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_REMOTE_SESSION_ID",
            "CLAUDE_CODE_BRIDGE_SESSION_ID",
            "CLAUDE_CODE_REMOTE=true",
            "AI_AGENT=claude*",
        ],
        "session_variables": [
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_CODE_BRIDGE_SESSION_ID",
            "CLAUDE_CODE_REMOTE_SESSION_ID",
        ],
    },
    "codex": {
        "emails": ["noreply@openai.com", "codex@openai.com"],
        "aliases": ["codex-cli", "codex-cloud", "openai-codex"],
        "markers": [
            "CODEX_THREAD_ID",
            "CODEX_SESSION_ID",
            "CODEX_VERSION",
            "CODEX_SANDBOX",
            "CODEX_CI",
            "CODEX_INTERNAL_ORIGINATOR_OVERRIDE=codex_web_agent",
            "AI_AGENT=codex*",
        ],
        "session_variables": ["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
    },
    "cursor": {
        "emails": ["cursoragent@cursor.com"],
        "aliases": ["cursor-agent", "cursor-cli"],
        "markers": ["CURSOR_AGENT=1", "CURSOR_EXTENSION_HOST_ROLE=agent-exec", "AI_AGENT=cursor*"],
        "session_variables": ["CURSOR_CONVERSATION_ID"],
    },
    "gemini": {
        "aliases": ["gemini-cli"],
        "markers": ["GEMINI_CLI=1", "AI_AGENT=gemini*"],
        "session_variables": ["GEMINI_SESSION_ID"],
    },
    "copilot": {
        "emails": ["223556219+copilot" + _GITHUB, "198982749+copilot" + _GITHUB],
        "aliases": [
            "github-copilot",
            "github-copilot-agent",
            "github-copilot-cli",
            "copilot-cli",
            "copilot-chat",
        ],
        "session_trailers": ["Copilot-Session"],
        "markers": [
            "COPILOT_CLI=1",
            "COPILOT_AGENT_SESSION_ID",
            "COPILOT_AGENT_PROMPT",
            "COPILOT_AGENT=1",
            "AI_AGENT=github-copilot*",
            "AI_AGENT=github_copilot*",
            "AI_AGENT=copilot*",
        ],
        "session_variables": ["COPILOT_AGENT_SESSION_ID"],
    },
    "aider": {
        "emails": ["aider@aider.chat", "noreply@aider.dev", "noreply@aider.chat"],
        "author_suffixes": [" (aider)"],
        "model_patterns": [r"aider \((.+)\)"],
    },
    "opencode": {
        "emails": ["noreply@opencode.ai", "opencode-agent[bot]" + _GITHUB],
        "markers": ["OPENCODE=1", "AI_AGENT=opencode*"],
    },
    "amp": {
        "emails": ["amp@ampcode.com"],
        "session_trailers": ["Amp-Thread-ID"],
        "markers": ["AGENT=amp", "AMP_CURRENT_THREAD_ID", "AI_AGENT=amp"],
        "session_variables": ["AMP_CURRENT_THREAD_ID", "AGENT_THREAD_ID"],
    },
    "devin": {
        "emails": ["158243242+devin-ai-integration[bot]" + _GITHUB],
        "aliases": ["devin-ai"],
        "markers": ["/opt/.devin", "AI_AGENT=devin*"],
        "session_variables": ["/opt/.devin/devin_id"],
    },
    "jules": {
        "emails": ["161369871+google-labs-jules[bot]" + _GITHUB],
        "aliases": ["google-jules"],
    },
    "openhands": {
        "emails": ["openhands@all-hands.dev"],
        "markers": ["AI_AGENT=openhands*"],
        "session_variables": ["OPENHANDS_SESSION_ID"],
    },
    "grok": {
        "aliases": ["grok-build"],
        "markers": ["GROK_AGENT=1", "AI_AGENT=grok*"],
        "session_variables": ["GROK_SESSION_ID"],
    },
    "droid": {
        "emails": ["138933559+factory-droid[bot]" + _GITHUB],
        "aliases": ["factory-droid", "factory-ai-droid"],
    },
    "roo": {
        "emails": [
            "roomote@roocode.com",
            "roomote[bot]" + _GITHUB,
            "219738659+roomote[bot]" + _GITHUB,
            "219738659+roomote-v0[bot]" + _GITHUB,
        ],
        "aliases": ["roo-code", "roomote"],
    },
    "crush": {"emails": ["crush@charm.land"]},
}

# A name that begins with one of these and holds a version is a model's.
MODEL_FAMILIES = """claude gpt gemini gemma grok llama qwen deepseek kimi glm minimax mistral
    codestral devstral composer"""
# Claude's sizes, which people write without the word Claude.
CLAUDE_SIZES = "haiku sonnet opus fable"
MODEL_MAKERS = "anthropic openai google meta xai"
# These say which release of a model it is, or how hard it was asked to think.
RELEASE_WORDS = "latest preview exp experimental"
EFFORT_WORDS = "thinking reasoning minimal low medium high xhigh"
# `Release Bot` is a bot; `Pat Bot` is a person.
AUTOMATION_WORDS = """action actions auto automation backport build cd changelog ci dependency
    deploy docs format github gitlab i18n jenkins l10n lint merge release renovate review snyk sync
    test translation update version weblate"""
