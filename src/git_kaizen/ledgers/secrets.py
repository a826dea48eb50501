"""Find what looks like a credential in a record, before the record is published."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

# Each pattern begins with fixed text, which makes a search through megabytes quick.
_SHAPES = {
    "a private key": [rb"-----BEGIN [A-Z ]*PRIVATE KEY"],
    "an AWS access key": [rb"AKIA[0-9A-Z]{16}", rb"ASIA[0-9A-Z]{16}"],
    "a GitHub token": [rb"gh(?:[pousr]_[A-Za-z0-9]{20})", rb"github_pat_\w{20}"],
    "a GitLab token": [rb"glpat-[\w-]{20}"],
    "a Slack token": [rb"xox[abeprs]-[\w-]{10}"],
    "an API key": [
        rb"sk(?<![A-Za-z0-9-]sk)(?:-|_live_)[\w-]{20}",
        rb"AIza[\w-]{35}",
        rb"npm_[A-Za-z0-9]{36}",
        rb"hf_[A-Za-z0-9]{30}",
    ],
    "a bearer token": [rb"eyJ[\w-]{8,512}+\.eyJ", rb"Bearer [\w.~+/-]{20}"],
    "a password in a URL": [rb"://[^/\s:@\"]{1,128}+:[^/\s@\"]{1,256}+@"],
}
_SECRET_NAME = rb"(?:password|passwd|secret|secret_key|access_key|api[_-]?key|token)"
_ASSIGNED = re.compile(_SECRET_NAME + rb"(?:\":\"|=)[^\s\"]{8}")
_PATTERNS = [(what, re.compile(shape)) for what, shapes in _SHAPES.items() for shape in shapes]
_NAME_ENDINGS = (b"passw", b"secret", b"key", b'token"', b"token=")


def find_secrets(lines: Sequence[bytes]) -> dict[int, str]:
    """What each suspect line seems to hold, by its index. Never the secret itself."""
    text = b"\n".join(lines)
    found: dict[int, str] = {}
    index = counted = 0
    for start, what in sorted(_matches(text)):
        index += text.count(b"\n", counted, start)
        counted = start
        found.setdefault(index, what)
    return found


def secret_warning(place: str, what: str) -> str:
    return (
        f"{place} seems to hold {what}, and records are published with the repository; "
        'before you push, see "Purging a secret" in docs/adr-004.md'
    )


def _matches(text: bytes) -> Iterator[tuple[int, str]]:
    for what, pattern in _PATTERNS:
        yield from ((match.start(), what) for match in pattern.finditer(text))
    lowered = text.lower()
    if any(ending in lowered for ending in _NAME_ENDINGS):
        yield from ((match.start(), "a credential") for match in _ASSIGNED.finditer(lowered))
