import codecs
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kaizen.ledgers.rows import json_rows
from git_kaizen.ledgers.secrets import find_secrets
from git_kaizen.text import text_stream

from ledger_samples import as_lines, twelve_runs

RUNS = [*twelve_runs(), {"text": 'a \u2028 "}" ] \\', "list": [{"a": 1}, {"b": [{}]}]}]
LINES = as_lines(RUNS)


def read(data):
    data = data.encode() if isinstance(data, str) else data
    return list(json_rows(text_stream(io.BytesIO(data))))


SAVED = {
    "clean": LINES,
    "byte-order mark": codecs.BOM_UTF8 + LINES.encode(),
    "two marked files joined": b"".join(
        codecs.BOM_UTF8 + as_lines(part).encode() for part in (RUNS[:3], RUNS[3:])
    ),
    "PowerShell": LINES.replace("\n", "\r\n").encode("utf-16"),
    "CR": LINES.replace("\n", "\r"),
    "blank lines": "\n \n" + LINES.replace("\n", "\n\t\n"),
    "no last line ending": LINES.strip(),
    "array": json.dumps(RUNS),
    "pretty array": json.dumps(RUNS, indent=4),
    "array of lines": "[\n" + ",\n".join(map(json.dumps, RUNS)) + "\n]\n",
    "pretty objects": "\n".join(json.dumps(row, indent=2) for row in RUNS),
    "unindented objects": "\n".join(json.dumps(row, indent=0) for row in RUNS),
    "objects end to end": "".join(map(json.dumps, RUNS)),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_ledger_reads_the_same_however_it_was_saved(how):
    assert [(row.fields, row.fault) for row in read(SAVED[how])] == [(row, "") for row in RUNS]


def test_a_row_has_the_line_that_it_begins_on():
    assert [row.line for row in read(json.dumps([{"a": 1}, {"b": 2}], indent=2))] == [2, 5]


@pytest.mark.parametrize(
    ("broken", "fault"),
    [
        (b'{"a": 1, "b', "cut off"),
        (b'{"a": ', "cut off"),
        (b'{"a": [', "cut off"),
        (b"{'a': 1}", "not JSON"),
        (b"<<<<<<< HEAD", "not JSON"),
        (b"42", "not a JSON object"),
        (b"[1, 2]", "not JSON"),
        (b'{"a": "caf\x81"}', "not UTF-8"),
        (b'{"a": ' + b"[" * 5000 + b"]" * 5000 + b"}", "too deep"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_broken_line_spoils_no_other(broken, fault):
    first, second, third = read(b'{"n": 1}\n' + broken + b'\n{"n": 3}\n')
    assert (first.fields, third.fields, third.line) == ({"n": 1}, {"n": 3}, 3)
    assert second.line == 2 and fault in second.fault


def test_an_array_that_was_cut_between_rows_is_at_fault():
    assert "cut off" in read('[\n{"a": 1},\n')[-1].fault


def test_broken_utf16_is_at_fault():
    assert "not UTF-8" in read(LINES.encode("utf-16")[:-1])[-1].fault


@settings(max_examples=200)
@given(st.text('{}[]",:\\ \n1a', max_size=40))
def test_any_text_gives_rows_or_faults(text):
    for row in read(text):
        assert 1 <= row.line <= text.count("\n") + 1
        assert not (row.fields and row.fault)


def test_secrets_are_found_by_line_and_ordinary_text_is_left_alone():
    suspect = [
        "AKIA" + "A1" * 8,
        "ghp_" + "x" * 36,
        "sk-ant-" + "y" * 30,
        "postgres://app:" + "hunter22@db/main",
        "export DB_PASSWORD=" + "correcthorse",
        '"api_key":"' + "0123456789",
        "-----BEGIN RSA " + "PRIVATE KEY-----",
    ]
    harmless = ['"tokens":12500', "task-runner-for-the-nightly-build", "https://example.com/a@b"]
    found = find_secrets([text.encode() for text in harmless + suspect])
    assert sorted(found) == list(range(len(harmless), len(harmless + suspect)))
