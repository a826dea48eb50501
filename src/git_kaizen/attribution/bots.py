"""Tell a bot's commits from a person's, by the author's name and address."""

from __future__ import annotations

import re

# `Release Bot` is a bot; `Pat Bot` is a person.
_CHORES = """action actions auto automation backport build cd changelog ci dependency deploy docs
    format github gitlab i18n jenkins l10n lint merge release renovate review snyk sync test
    translation update version weblate"""
_BOT_NAME = re.compile(r"\[bot\]|(?:^|[ _.-])robot$|^(?:\S*[_-])?bot$|^github[ -]actions?\b")
# Only the part before the @ counts: .bot is a domain like any other.
_BOT_ADDRESS = re.compile(
    r"\[bot\]|^(?:[^@]*[_.+-])?robot@|^github-actions?\b|^actions?@github\.com$"
)
_BOT_MAILBOX = re.compile(r"(?:[^@]*[_.+-])?bot@")
_SEPARATOR = re.compile(r"[ _.+-]+")


def is_bot(name: str, email: str, tools: frozenset[str]) -> bool:
    """Bot is also a surname, so `X Bot` is a bot only if X is a chore or one of the `tools`."""
    name, email = name.strip().lower(), email.strip().lower()
    if _BOT_NAME.search(name) or _BOT_ADDRESS.search(email):
        return True
    *others, last = _SEPARATOR.split(name)
    if last != "bot":
        return bool(_BOT_MAILBOX.match(email))
    has_bot_mailbox = re.match(r"bot@|[^@]*-bot@", email) is not None
    return has_bot_mailbox or not tools.union(_CHORES.split()).isdisjoint(others)
