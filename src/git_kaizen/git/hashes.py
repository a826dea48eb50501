"""Hashing without OpenSSL where the data is small. On the commit path."""

from __future__ import annotations

import sys

# `hashlib` is faster, but loading OpenSSL for it takes most of the time of a bare commit.
_SMALL = 1 << 18
_OWN_MODULES = {"sha1": "_sha1", "sha256": "_sha2" if sys.version_info >= (3, 12) else "_sha256"}


def digest(algorithm: str, data: bytes) -> bytes:
    """`algorithm` is `sha1` or `sha256`."""
    use_openssl = "hashlib" in sys.modules or len(data) > _SMALL
    try:
        module = __import__("hashlib" if use_openssl else _OWN_MODULES[algorithm])
    except ImportError:  # Python can be built without them.
        module = __import__("hashlib")
    found: bytes = getattr(module, algorithm)(data).digest()
    return found


def short_digest(data: bytes) -> str:
    """32 hex digits. Published records hold these, so they must never change."""
    return digest("sha256", data).hex()[:32]


def file_name(text: str) -> str:
    """A safe name for any text, such as a session's id."""
    return short_digest(text.encode(errors="backslashreplace"))
