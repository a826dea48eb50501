"""Making records and spelling them as note lines. On the commit path, so it imports little."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from json import JSONEncoder
    from typing import Any

VERSION = 1
# Made at its first use, and kept: making one takes longer than encoding a record.
_encoder: JSONEncoder | None = None


def timestamp(seconds: float | None = None) -> str:
    """UTC, to the microsecond unless the time is a whole second."""
    whole, micros = divmod(round((time.time() if seconds is None else seconds) * 1e6), 10**6)
    fraction = f".{micros:06d}" if micros else ""
    return "{:04d}-{:02d}-{:02d}T{:02d}:{:02d}:{:02d}".format(*time.gmtime(whole)) + fraction + "Z"


def new_record(kind: str, /, **fields: Any) -> dict[str, Any]:
    """A record stamped now, without the fields that are None.

    Merging notes collapses identical lines, so two equal runs need different ids.
    """
    envelope = {"v": VERSION, "id": os.urandom(16).hex(), "kind": kind, "timestamp": timestamp()}
    return envelope | {name: value for name, value in fields.items() if value is not None}


def encode(value: Any) -> bytes:
    """One ASCII line with sorted keys, without its line ending."""
    global _encoder
    if _encoder is None:
        from json import JSONEncoder

        _encoder = JSONEncoder(
            sort_keys=True, separators=(",", ":"), allow_nan=False, check_circular=False
        )
    return _encoder.encode(value).encode()


def encode_texts(value: dict[str, Any] | str | int) -> str:
    """What `encode` gives for texts, flags, whole numbers and mappings of them.

    For the hook: importing `json` takes as long as two commits.
    """
    if isinstance(value, dict):
        pairs = (f"{encode_texts(key)}:{encode_texts(value[key])}" for key in sorted(value))
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, int):
        return str(value).lower()
    if value.isascii() and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'
    import json

    return json.dumps(value)
