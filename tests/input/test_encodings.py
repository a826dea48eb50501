"""No encoding is guessed: text is UTF-8, what its mark declares, or what the user names."""

import pytest

REVIEWS = "session,verdict,reviewer\na,good,ci\nb,good,Иван\n"
RUN = '{"agent": "a", "success": true, "timestamp": "2024-01-01", "metadata": {"by": "Zoë"}}\n'


def reviewers(repo):
    return [record["reviewer"] for record in repo.records()]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (REVIEWS.encode("cp1251"), 3),
        (REVIEWS.encode() + b"c,good,Ren\xe9e\n", 4),
        (RUN.encode() + RUN.encode("cp1252"), 2),
        (RUN.encode("utf-16-le"), 1),
    ],
    ids=["cp1251", "stray byte", "JSON", "unmarked UTF-16"],
)
def test_other_bytes_are_refused_with_their_line(repo, content, line):
    repo.write({"ledger": content})
    refusal = repo.kaizen("metrics", "import", "ledger", status=2).stderr
    assert f"line {line}: not UTF-8" in refusal and "--encoding" in refusal
    assert not repo.records()


@pytest.mark.parametrize(
    ("saved", "named"), [("cp1251", "cp1251"), ("utf-16-be", "utf-16-be"), ("utf-16", "cp1251")]
)
def test_a_named_encoding_is_used_unless_the_file_has_a_mark(repo, saved, named):
    repo.write({"ledger": REVIEWS.encode(saved)})
    repo.run("sh", "-c", f"cat ledger | git kaizen metrics import --encoding {named}")
    assert reviewers(repo) == ["ci", "Иван"]


def test_record_takes_an_encoding_too(repo):
    repo.write({"run.json": RUN.encode("cp1252")})
    record = ("metrics", "record", "--json", "run.json")
    repo.kaizen(*record, status=2)
    assert "no encoding named" in repo.kaizen(*record, "--encoding=zlib", status=2).stderr
    repo.kaizen(*record, "--encoding=cp1252")
    assert [record["metadata"] for record in repo.records()] == [{"by": "Zoë"}]


def test_skipping_a_stray_byte_garbles_no_other_row(repo):
    repo.write({"ledger": REVIEWS.encode() + b"c,good,Ren\xe9e\n"})
    repo.kaizen("metrics", "import", "ledger", "--skip-invalid")
    assert reviewers(repo) == ["ci", "Иван"]


def test_a_config_in_a_code_page_is_refused_with_its_line(repo):
    repo.commit({".kaizen/config.yaml": "ignore_paths:\n  - данные/\n".encode("cp1251")})
    assert "config.yaml, line 2: not UTF-8" in repo.kaizen("report", status=2).stderr


def test_a_mailmap_in_latin_1_is_read_as_git_reads_it(repo):
    repo.commit(
        {".mailmap": "Ren\u00e9 <r@example.com>\nPat <dev@example.com>\n".encode("latin-1")}
    )
    assert [group["name"] for group in repo.json("report", "--by=author")["groups"]] == ["Pat"]


def test_audit_takes_a_ledgers_encoding(repo):
    repo.write({"reviews.csv": "session_id,verdict\ncaf\u00e9,good\n".encode("cp1252")})
    assert repo.json("audit", "reviews.csv", "--encoding=cp1252")["rows"] == 1
