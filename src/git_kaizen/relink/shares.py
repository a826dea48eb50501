"""Which lines of a commit each claim of authorship covers, as a `credit` record states it.

Lines and paths appear as CRC-32 hashes only. A line keeps its hash through a rebase, so the
shares of a commit also hold for its copies.
"""

from __future__ import annotations

import binascii
import struct
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any
from zlib import crc32

from git_kaizen.store.parse import Record

# Together these keep a record under 150 kB. Past them only counts are kept.
MAX_HASHES = 10_000
MAX_FILES = 1000
# The key of the files that are past `MAX_FILES`.
OTHER_FILES = ""

# The ids of the claims that cover a line: usually one, and none if no record names its writer.
Claimants = frozenset[str]
NOBODY: Claimants = frozenset()


class FileShare(SimpleNamespace):
    """`lines` of a file's added lines, and how many more another hand `replaced` before."""

    def __init__(self, lines: int = 0, replaced: int = 0, hashes: Iterable[int] = ()) -> None:
        self.lines, self.replaced = lines, replaced
        # Those of the lines, or none if the record had no room.
        self.hashes = list(hashes)


# By claimants, then by `file_key`.
Shares = dict[Claimants, dict[str, FileShare]]


def file_key(path: bytes) -> str:
    return f"{crc32(path):08x}"


def shares_on(commit: str, records: Iterable[Record]) -> Shares | None:
    """A commit's shares, given its note. Of several records, the one with most claims counts."""
    stated = {
        record.id: decode_shares(record.fields["shares"])
        for record in records
        if record.kind == "credit" and record.fields["commit"] == commit
    }
    best = max(stated, key=lambda name: (len(NOBODY.union(*stated[name])), name), default=None)
    return None if best is None else stated[best]


def encode_shares(shares: Shares) -> list[dict[str, Any]]:
    """Equal shares give equal JSON, so that two clones write the same record."""
    entries = [(sorted(who), key, s) for who, files in shares.items() for key, s in files.items()]
    entries.sort(key=lambda entry: (-entry[2].lines - entry[2].replaced, *entry[:2]))
    encoded: dict[Claimants, dict[str, dict[str, Any]]] = {who: {} for who in shares}
    for who, _, share in entries[MAX_FILES:]:
        others = encoded[frozenset(who)].setdefault(OTHER_FILES, {"lines": 0, "replaced": 0})
        others["lines"] += share.lines
        others["replaced"] += share.replaced
    room = MAX_HASHES
    for who, key, share in reversed(entries[:MAX_FILES]):
        entry = encoded[frozenset(who)].setdefault(key, {"lines": 0, "replaced": 0})
        entry["lines"] += share.lines
        entry["replaced"] += share.replaced
        if 0 < len(share.hashes) <= room:
            room -= len(share.hashes)
            packed = struct.pack(f">{len(share.hashes)}I", *sorted(share.hashes))
            entry["hashes"] = binascii.b2a_base64(packed, newline=False).decode()
    return [{"claims": sorted(who), "files": encoded[who]} for who in sorted(shares, key=sorted)]


def decode_shares(encoded: Sequence[Mapping[str, Any]]) -> Shares:
    """`store/parse.py` has checked the shape."""
    return {
        frozenset(share["claims"]): {
            key: FileShare(file["lines"], file["replaced"], _hashes(file.get("hashes", "")))
            for key, file in share["files"].items()
        }
        for share in encoded
    }


def _hashes(text: str) -> list[int]:
    packed = binascii.a2b_base64(text)
    return list(struct.unpack_from(f">{len(packed) // 4}I", packed))


def find_claimants(
    shares: Shares, claims: Collection[str], added: Mapping[bytes, Sequence[int]]
) -> dict[bytes, list[Claimants]]:
    """The claimants of each added line, given the lines' hashes by path. Blank lines are 0.

    `claims` are those that the commit holds. Any that the shares do not name were made by
    whoever rewrote the commit, and get the lines that are in no share.
    """
    keys = {file_key(path) for path in added}
    # A file that the commit lacks has been renamed, so its lines may be in any file.
    listed: defaultdict[str, defaultdict[int, list[Claimants]]] = defaultdict(
        lambda: defaultdict(list)
    )
    counted: defaultdict[str, Counter[Claimants]] = defaultdict(Counter)
    for who, files in shares.items():
        for key, share in files.items():
            place = key if key in keys else OTHER_FILES
            for line in share.hashes:
                listed[place][line].append(who)
            if share.lines and not share.hashes:
                counted[place][who] += share.lines
    unnamed = frozenset(claims).difference(*shares)
    result = {}
    for path, lines in added.items():
        key = file_key(path)
        found = _match(lines, listed[key])
        for n, line in enumerate(lines):
            if line and found[n] is None:
                if elsewhere := listed[OTHER_FILES].get(line):
                    found[n] = elsewhere.pop()
                else:
                    found[n] = _take(counted[key] or counted[OTHER_FILES])
        result[path] = [
            (unnamed if who is None else who.intersection(claims)) if line else NOBODY
            for line, who in zip(lines, found, strict=True)
        ]
    return result


def _match(lines: Sequence[int], listed: Mapping[int, list[Claimants]]) -> list[Claimants | None]:
    """A text that several hands wrote, like `}`, goes by preference to the line before's hand."""
    left = {line: Counter[Claimants | None](hands) for line, hands in listed.items()}
    for line, count in Counter(lines).items():
        if line in left and count > len(listed[line]):
            left[line][None] = count - len(listed[line])
    found: list[Claimants | None] = []
    previous = None
    for line in lines:
        if line in left:
            previous = previous if left[line][previous] else left[line].most_common(1)[0][0]
            left[line][previous] -= 1
        elif line:
            previous = None
        found.append(previous if line else None)
    return found


def _take(counts: Counter[Claimants]) -> Claimants | None:
    """Use up one line of the first share that has any left."""
    who = next(iter(counts), None)
    if who is not None:
        counts[who] -= 1
        if not counts[who]:
            del counts[who]
    return who
