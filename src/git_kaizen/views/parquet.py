"""Writing a repository's tables as Parquet. The only code that needs DuckDB."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import duckdb

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.queries.dump import SHARE, TIME, FilledTable, Origin
from git_kaizen.temporary import TemporaryFolder
from git_kaizen.text import read_text

_OFFLINE = {"autoinstall_known_extensions": "false"}
# Engines pass over a file whose name begins with a dot.
_DATA, _ORIGIN = "data.parquet", ".origin"


def partition_name(folder: Path, name: str, origin: Origin) -> str:
    """`name`, unless the folder has another repository under it."""
    apart = f"{name}~{origin.id[:8]}"
    if _partition(folder, apart).exists():
        return apart
    earlier = _partition(folder, name)
    if not (earlier / _DATA).exists():
        return name
    if (earlier / _ORIGIN).exists() and read_text(earlier / _ORIGIN) == origin.id:
        return name
    # It may be a clone in another place, or a dump that kept no origin.
    with duckdb.connect(config={**_OFFLINE}) as database, suppress(duckdb.Error):
        tips = database.read_parquet(os.path.abspath(earlier / _DATA)).select("tip").fetchall()
        if tips and origin.has_commit(str(tips[0][0])):
            return name
    return apart


def write_tables(
    folder: Path, name: str, origin: Origin, tables: Mapping[str, FilledTable]
) -> dict[str, int]:
    """Replace one repository's partition of each table, once all are written. Gives their rows."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}", "name another folder") from None
    with TemporaryFolder(folder) as drafts:
        rows = {key: _write(table, drafts / key) for key, table in tables.items()}
        for key in tables:
            _partition(folder, name, key).mkdir(parents=True, exist_ok=True)
            os.replace(drafts / key, _partition(folder, name, key) / _DATA)
    (_partition(folder, name) / _ORIGIN).write_text(origin.id)
    return rows


def _partition(folder: Path, name: str, table: str = "repositories") -> Path:
    return folder / table / f"repo={quote(name, safe='', errors='replace')}"


def _write(table: FilledTable, path: Path) -> int:
    """By way of JSON Lines, which DuckDB reads far faster than it takes Python's values."""
    read = {name: SHARE if kind == TIME else kind for name, kind in table.columns.items()}
    selected = [
        f'to_timestamp("{name}") AS "{name}"' if kind == TIME else f'"{name}"'
        for name, kind in table.columns.items()
    ]
    with (
        path.with_suffix(".jsonl").open("wb") as lines,
        duckdb.connect(config={**_OFFLINE}) as database,
    ):
        # Parquet's text is UTF-8, so a path's stray bytes become question marks.
        sizes = [
            lines.write(json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n")
            for row in table.rows
        ]
        lines.flush()
        try:
            database.read_json(
                lines.name,
                columns=read,
                format="newline_delimited",
                maximum_object_size=max([1 << 24, *sizes]),
            ).select(", ".join(selected)).write_parquet(os.path.abspath(path))
        except duckdb.IOException as error:
            raise KaizenError(str(error), "check the folder and the free disk space") from None
    return len(sizes)
