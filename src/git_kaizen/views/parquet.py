"""Writing a repository's tables as Parquet. The only code that needs DuckDB."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import duckdb

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.queries.dump import SHARE, TIME, Table

_OFFLINE = {"autoinstall_known_extensions": "false"}


def write_tables(folder: Path, name: str, tables: Mapping[str, Table]) -> dict[str, int]:
    """Replace one repository's partition of each table, once all are written. Gives their rows."""
    partition = f"repo={quote(name, safe='', errors='replace')}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}", "name another folder") from None
    with tempfile.TemporaryDirectory(prefix=".dump-", dir=folder) as drafts:
        rows = {key: _write(table, Path(drafts, key)) for key, table in tables.items()}
        for key in tables:
            (folder / key / partition).mkdir(parents=True, exist_ok=True)
            os.replace(Path(drafts, key), folder / key / partition / "data.parquet")
    return rows


def _write(table: Table, path: Path) -> int:
    """By way of JSON Lines, which DuckDB reads far faster than it takes Python's values."""
    read = {name: SHARE if kind == TIME else kind for name, kind in table.columns.items()}
    selected = [
        f'to_timestamp("{name}") AS "{name}"' if kind == TIME else f'"{name}"'
        for name, kind in table.columns.items()
    ]
    with tempfile.NamedTemporaryFile() as lines, duckdb.connect(config={**_OFFLINE}) as database:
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
