"""Other tools' ledgers: importing events and verdicts, and auditing a file."""

import json
import os
import time
import tracemalloc

import pytest

from git_kaizen.errors import BadInput
from git_kaizen.executions.importing import import_ledgers
from git_kaizen.ledgers.columns import Columns
from git_kaizen.ledgers.times import read_time
from git_kaizen.metrics.outside import audit_ledger
from git_kaizen.records import timestamp

from scratch import DAY, START
from simulation import FULL

CLEAN = "session_id,verdict,reviewer,timestamp\na,good,ci,2024-06-20\nb,broken,Zoë,2024-06-21\n"
GUARD = [
    {"timestamp": "2024-06-20T09:00:00Z", "summary": "ls", "tool": "sh"},
    {"timestamp": "2024-06-20T09:01:00Z", "summary": "make", "tool": "sh", "decision": "allow"},
    {"timestamp": "2024-06-20T09:02:00Z", "summary": "reboot", "tool": "sh", "decision": "deny"},
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def bring(repo, content, **columns):
    repo.write({"ledger": content})
    paths = [repo.path / "ledger"]
    return import_ledgers(
        repo.open(), paths, agent=None, skip_invalid=False, columns=Columns(**columns)
    )


def audited(tmp_path, content, **columns):
    (tmp_path / "ledger").write_text(content)
    found = audit_ledger(tmp_path / "ledger", Columns(**columns), time.time())
    return found.status, {finding.name for finding in found.findings} - {"idle"}


@pytest.mark.parametrize(
    "content",
    [
        "Reviews, June;;;\r\n;;;\r\nSession ID;Verdict;REVIEWER;Date\r\n"
        "a;Good;ci;20.06.2024\r\n;;;\r\n\r\n b ;BROKEN;Zoë;21.06.2024\r\n".encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";"),
        "[Export]\n" + CLEAN,
        'sep=|\n"session"|verdict|reviewer|time\na|good|ci|6/20/2024|\nb|broken|Zoë|21 Jun 2024|\n',
        '[{"sessionId": "a", "verdict": "good", "reviewer": "ci", "ts": 1718841600000},\n'
        ' {"sessionId": "b", "verdict": "broken", "reviewer": "Zoë", "ts": 1718928000}]',
    ],
)
def test_a_spreadsheets_ledger_reads_like_a_clean_one(repo, content):
    assert bring(repo, CLEAN).imported == 2
    again = bring(repo, content)
    assert (again.imported, again.known) == (0, 2)


def test_fields_can_be_mapped_and_set(repo):
    repo.write({"l.jsonl": lines([{"job": {"id": 7}, "grade": "suspect"}])})
    options = ["--map", "session=job.id", "--map", "verdict=Grade", "--set", "reviewer=ci"]
    assert repo.json("metrics", "import", "l.jsonl", *options)["imported"] == 1
    assert repo.json("metrics", "import", "l.jsonl", *options)["known"] == 1
    [record] = repo.records("verdict")
    assert (record["session_id"], record["verdict"], record["reviewer"]) == ("7", "suspect", "ci")
    assert "`verdict`" in repo.kaizen("metrics", "import", "--map=verdikt=x", status=2).stderr


def test_rows_without_a_session_are_refused_with_a_count_of_their_keys(repo):
    done = repo.kaizen("metrics", "import", stdin=lines(GUARD), status=2)
    assert "timestamp (3), summary (3), tool (3), decision (2)" in done.stderr
    assert not repo.records()


def test_a_guards_log_gives_watches_and_denials_but_no_command_lines(repo):
    rows = [GUARD[1] | {"session": "a"}, GUARD[1] | {"session": "a"}, GUARD[2] | {"session": "b"}]
    bring(repo, lines(rows))
    stored = sorted((record["session_id"], record["type"]) for record in repo.records())
    assert stored == [("a", "watch"), ("b", "denial"), ("b", "watch")]
    assert "reboot" not in str(repo.records())


def test_undated_rows_keep_their_order(repo):
    bring(repo, "session,type,result\n" + "a,stall,\na,resume,\n" * 20 + "a,acceptance,FAIL\n")
    assert [r["type"] for r in repo.records()] == ["stall", "resume"] * 20 + ["acceptance"]
    assert repo.records()[-1]["passed"] is False


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("c,god,ci,2024-06-22", "line 4: `verdict` cannot be 'god'; did you mean `good`"),
        ("c,good,c,2024-06-22", "cannot review itself"),
        ("c,good,,2024-06-22", "`reviewer` is missing"),
        ("c,good,ci,01/02/2024", "day or the month first"),
        ("c,good,ci,soon", "is no time"),
        ("c,good,ci,2024-06-22,extra", "5 cells"),
        ('c,good,"ci', "not CSV"),
    ],
)
def test_one_bad_row_refuses_all(repo, row, words):
    with pytest.raises(BadInput, match=words):
        bring(repo, CLEAN + row)
    assert not repo.records()


@pytest.mark.parametrize(
    "text",
    [
        "2024/6/2 15:04",
        "02.06.2024 15:04:00",
        "Jun 2, 2024 3:04 PM UTC",
        "2-Jun-24 15:04",
        "2.6.2024 17:04 UTC+02:00",
        "Sun, 02 Jun 2024 17:04:00 +0200",
        "2024-W22-7T15:04",
        "202406021504",
        "20240602150400",
        "1717340640",
        "1717340640000000",
    ],
)
def test_times_as_programs_and_spreadsheets_write_them(text):
    assert timestamp(read_time(text)) == "2024-06-02T15:04:00Z"
    assert read_time(text, day_first=True) == read_time(text)


@pytest.mark.parametrize(
    "text",
    ["9:00", "June 2024", "5", "45463.5", "2024-13-01", "2024-06-02 15:04 CST", "2" * 17, "9" * 99],
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValueError):
        read_time(text)


def dated(*dates):
    return "session,type,date\n" + "".join(f"s{n},stall,{day}\n" for n, day in enumerate(dates))


@pytest.mark.parametrize(
    "dates", [("20/6/2026 9:00", "1/7/2026 9:00"), ("7/1/26 9:00 AM", "6/20/26 9:00 AM")]
)
def test_one_date_shows_the_order_of_day_and_month_in_its_file(repo, dates):
    bring(repo, dated(*dates))
    expected = ["2026-06-20T09:00:00Z", "2026-07-01T09:00:00Z"]
    assert [record["timestamp"] for record in repo.records()] == expected
    found = audit_ledger(repo.path / "ledger", Columns(), time.time())
    assert [timestamp(found.first_time), timestamp(found.last_time)] == expected


def test_dates_in_both_orders_decide_nothing(repo):
    with pytest.raises(BadInput, match=r"line 4.*day or the month first"):
        bring(repo, dated("20/6/2026", "6/21/2026", "1/7/2026"))


def test_a_spreadsheets_ids_in_braces_and_late_accents_are_kept(repo):
    padding = ";;\r\n" * 100_000
    content = f"session;verdict;reviewer\r\n{{3F2C-9A}};good;ci\r\n{padding}b;good;Renée\r\n"
    bring(repo, content)
    stored = [(record["session_id"], record["reviewer"]) for record in repo.records()]
    assert stored == [("{3F2C-9A}", "ci"), ("b", "Renée")]


def healthy(count, **more):
    return [{"session_id": f"s{n}", "type": "stall", "ts": START + n, **more} for n in range(count)]


@pytest.mark.parametrize(
    ("content", "status", "findings"),
    [
        ("", "no_source", {"empty"}),
        ("{}", "no_source", {"empty"}),
        ("session_id,type\n", "no_source", {"empty"}),
        ("nothing to see", "no_source", {"unreadable"}),
        ('{"event-1": {"seen": 1718841600}, "event-2": 5}', "no_source", {"state_cache"}),
        (lines(GUARD), "no_denominator", {"no_session_key", "too_few_events", "recent_field"}),
        (lines(healthy(40, type="denial")), "no_denominator", {"no_watch"}),
        (lines(healthy(29)), "too_few", {"too_few_events"}),
        (lines(healthy(40, session_id="a")), "too_few", {"too_few_sessions"}),
        (lines(healthy(40)), "ok", set()),
        (lines(healthy(40) + healthy(1, ts=START + DAY, rule="x")), "ok", set()),
        (lines(healthy(40)) + '{"cut', "ok", {"broken_rows"}),
        (lines(healthy(40) + healthy(5, ts=START + DAY, rule="x")), "ok", {"recent_field"}),
        (lines(healthy(5, ts=START + DAY, rule="x") + healthy(40)[::-1]), "ok", {"recent_field"}),
    ],
    ids=range(14),
)
def test_an_outside_ledger_gets_its_status(tmp_path, content, status, findings):
    assert audited(tmp_path, content) == (status, findings)


def test_a_ledger_that_nobody_writes_any_more_is_stale(tmp_path):
    (path := tmp_path / "ledger").write_text(lines(healthy(40)))
    os.utime(path, (START, START))
    assert audit_ledger(path, Columns(), time.time()).status == "stale"


def test_auditing_a_file_exits_0_unless_strict(repo):
    assert repo.json("audit", "gone.jsonl")["findings"][0]["name"] == "missing"
    done = repo.kaizen("audit", "-", "--strict", stdin=lines(GUARD), status=1)
    assert "no_denominator" in done.stdout and "`decision`: 2 of 3" in done.stdout


def test_a_long_ledger_is_audited_without_being_held(tmp_path):
    total, decided = (155_404, 21_424) if FULL else (15_540, 2_142)
    with (path := tmp_path / "guard.jsonl").open("w") as file:
        for number in range(total):
            row = GUARD[0 if number < total - decided else 1 if number < total - 12 else 2]
            file.write(lines([row | {"timestamp": timestamp(START + number)}]))
    tracemalloc.start()
    found = audit_ledger(path, Columns(), time.time())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.status, found.rows, found.outcomes["deny"]) == ("no_denominator", total, 12)
    assert found.keys["decision"].rows == decided
    assert {"too_few_events", "recent_field"} <= {finding.name for finding in found.findings}
    assert peak < 300_000 < path.stat().st_size
