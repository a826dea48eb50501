"""People's names and addresses after `.mailmap`, by git's own rules."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from git_kaizen.git.sandbox import Sandbox

MAILMAP_PATH = ".mailmap"
_NOT_IN_A_CONTACT = re.compile(r"[<>\n]")


class Person(NamedTuple):
    """Two identities with the same `key` are one person."""

    key: str
    name: str
    email: str


def people(
    sandbox: Sandbox, mailmap: str, identities: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], Person]:
    """By the name and address as written. Addresses that it gives one name are one person."""
    written = list(identities)
    mapped = _mapped(sandbox, mailmap, written)
    nameless = _mapped(sandbox, mailmap, [("", email) for _, email in written])
    given_names = {
        email.lower(): name
        for (old_name, _), (name, email), (given, _) in zip(written, mapped, nameless, strict=True)
        if given or name != old_name
    }
    return {
        identity: Person(given_names.get(email.lower()) or email.lower() or name, name, email)
        for identity, (name, email) in zip(written, mapped, strict=True)
    }


def _mapped(
    sandbox: Sandbox, mailmap: str, identities: list[tuple[str, str]]
) -> list[tuple[str, str]]:
    if not mailmap:
        return identities
    (sandbox.path / "mailmap").write_text(mailmap, encoding="utf-8")
    cleaned = ([_NOT_IN_A_CONTACT.sub("", part) for part in pair] for pair in identities)
    asked = "".join(f"{name} <{email}>\n" for name, email in cleaned)
    command = ("-c", "mailmap.file=mailmap", "check-mailmap", "--stdin")
    answers = sandbox.run(*command, stdin=asked.encode()).decode(errors="replace").split("\n")[:-1]
    contacts = (answer.removesuffix(">").rpartition("<") for answer in answers)
    return [(name.strip(), email) for name, _, email in contacts]
