"""The words of a message, and which of them say what it is about."""

from __future__ import annotations

import re
import string
from functools import cached_property, lru_cache

_LONGEST_TEXT, _STEM = 1500, 5
_SEPARATORS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


class Phrases:
    """Whole words and phrases between commas. A `*` stands for any letters."""

    def __init__(self, listed: str) -> None:
        self.listed = [" ".join(phrase.split()) for phrase in listed.split(",")]

    def find(self, text: str) -> str:
        """The first of them in the text, in lower case, or nothing."""
        found = self._pattern.search(text.lower())
        return " ".join(found[0].split()) if found else ""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        spelt = (re.escape(phrase).replace(r"\*", r"\w*") for phrase in self.listed)
        return re.compile(rf"\b(?:{'|'.join(spelt)})\b".replace("\\ ", r"\s+"))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Two messages share these without sharing a topic.
_COMMON = word_set("""
    fix fixes fixed add adds added the for and with from when not use support feat that this into
    now all new chore update updated change changes
""")


def words(text: str) -> list[str]:
    # Bytes are translated many times faster than text that is not all ASCII.
    return text.encode(errors="replace").translate(_SEPARATORS).decode().split()


def topic(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    return frozenset(filter(None, map(_stem, words(text[:_LONGEST_TEXT].lower()))))


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    """Empty if the word tells nothing. The cache also lets all topics share their strings."""
    return word[:_STEM] if len(word) > 2 and not (word.isdigit() or word in _COMMON) else ""
