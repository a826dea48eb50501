"""Several repositories in one report, and their dump in SQL."""

import json
import re
import shutil
import sys

import duckdb
import pytest

from git_kaizen.queries.pool import read_list

from published import ROOT, blocks, busy
from scratch import Repo, numbered


@pytest.fixture(scope="module")
def three(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    return [shop, busy(folder / "api", "api", 12, 3, ["aider"]), busy(folder / "7", "web", 9, 0)]


def named(repos):
    return [word for repo in repos for word in ("--repo", repo.path)]


def counts(group):
    return {name: (m["numerator"], m["denominator"]) for name, m in group["metrics"].items()}


def test_counts_are_pooled_and_each_row_is_that_repositorys_own_report(three):
    pooled = three[0].json("report", "--by", "repo", *named(three))
    rows = {group.pop("name"): group for group in pooled["groups"]}
    assert rows == {repo.path.name: repo.json("report")["totals"] for repo in three}
    assert counts(pooled["totals"])["revert_rate"] == (4 + 3, 44 + 15 + 9)
    assert pooled["tip"] is None
    serial = three[0].json("report", "--by", "repo", "--jobs", "1", *named(three[::-1]))
    assert serial["totals"] == pooled["totals"]


@pytest.mark.parametrize("form", ["terminal", "markdown", "html"])
def test_every_view_shows_a_pool(three, form):
    text = (
        three[0].kaizen("report", "--by", "repo", "--format", form, "--full", *named(three)).stdout
    )
    assert "7 of 68" in text and "3 of 15" in text


def test_a_repository_or_its_clone_named_again_counts_once(shop, tmp_path):
    clone = shop.clone(tmp_path / "shop")
    again = ("--repo", ".", "--repo", "src", "--repo", clone.path)
    result = shop.json("report", "--by", "repo", *again)
    assert result["totals"] == shop.json("report")["totals"]
    assert [group["commits"] for group in result["groups"]] == [44, 44]
    assert sum("counts once" in warning for warning in result["warnings"]) == 2


def test_the_clone_that_is_further_on_tells_a_commits_fate(repo, tmp_path):
    change = repo.commit({"a.py": numbered("a", 9)}, session="s")
    behind = repo.clone(tmp_path / "behind")
    repo.revert(change)
    assert counts(repo.json("report", *named([behind, repo]))["totals"])["revert_rate"] == (1, 2)


def test_a_session_in_two_repositories_is_one_session(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.commit({"README.md": "words\n"}, session="s")
    other.commit({"a.py": numbered("a", 3)}, session="s")
    totals = repo.json("report", *named([repo, other]))["totals"]
    assert counts(totals)["real_value_rate"] == (1, 1)


def test_a_broken_repository_is_a_warning_unless_all_are(shop, repo, tmp_path):
    broken = ("--repo", repo.path, "--repo", tmp_path / "gone")
    result = shop.json("report", "--repo", ".", *broken)
    assert result["totals"]["commits"] == 44
    assert [warning.startswith("left out ") for warning in result["warnings"]] == [True, True]
    assert shop.kaizen("report", *broken, status=2).stderr.count("error: ") == 2


def test_a_list_is_read_as_people_save_it(shop, tmp_path, home):
    listing = tmp_path / "repositories.txt"
    listing.write_text('# ours\r\n\r\n  api \r\n"my web"\r\n~/cli\r\n', encoding="utf-16")
    assert read_list(listing) == [f"{tmp_path}/api", f"{tmp_path}/my web", f"{home}/cli"]
    listing.write_text(f"{shop.path}\n")
    assert shop.json("report", "--repo-list", listing)["totals"]["commits"] == 44
    listing.write_text("# none\n")
    assert "names no repository" in shop.kaizen("report", "--repo-list", listing, status=2).stderr


@pytest.mark.parametrize("window", [["--all"], ["--since", "5w", "--as-of", "2024-02-10"]])
def test_the_documented_sql_equals_the_report(three, window, tmp_path, monkeypatch):
    repos = [*three, three[1].clone(tmp_path / "copy of=api")]
    repos[2] = three[2].clone(tmp_path / "7", "--depth", "4")
    ben = ("Ben", "ben@example.com")
    repos[2].commit({"export.py": numbered("export", 5)}, "Start the export")
    repos[2].commit({"export.py": numbered("export", 20)}, "Write invoices as CSV", author=ben)
    repos[2].commit({"export.py": numbered("export", 5)}, "Sync with the laptop")
    repos[2].commit({"pages.py": "size = 0\n"}, "Size the pages")
    repos[2].commit({"pages.py": "size = 9\n"}, "fix: crash with no rows")
    for batch in (repos[:1], repos[1:]):
        batch[0].kaizen("dump", tmp_path / "dump", *window, *named(batch))
    report = repos[0].json("report", *window, *named(repos))
    views, totals, by_agent = blocks("many-repositories.md", "sql")
    monkeypatch.chdir(tmp_path)
    database = duckdb.connect()
    database.execute(views)

    found = {row[0]: row[1:] for row in database.sql(totals).fetchall()}
    assert found == counts(report["totals"]) and all(hits for hits, _ in found.values())
    assert {row[0]: row[1:] for row in database.sql(by_agent).fetchall()} == {
        group["name"]: (*counts(group)["revert_rate"][::-1], *counts(group)["line_survival"][::-1])
        for group in report["groups"]
    }


def test_a_dump_has_the_documented_columns_and_replaces_only_itself(shop, repo, tmp_path):
    folder, now = tmp_path / "dump", shop.now
    shop = Repo(shutil.copytree(shop.path, tmp_path / "shop"))
    shop.now = now
    shop.commit({"src/shop_39.py": "total = 0\n"}, "fix: a wrong total")
    repo.commit({"caf\udce9.py": "x = 1\n"})
    repo.kaizen("dump", folder, "--name", "../a b")
    for _ in range(2):
        (written,) = shop.json("dump", folder)["repositories"]
    page = (ROOT / "docs/many-repositories.md").read_text()
    described = dict(re.findall(r"#### (\w+)\n(.*?)(?=\n###)", page, re.DOTALL))
    assert sorted(described) == sorted(path.name for path in folder.iterdir())
    for table, text in described.items():
        cells = " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
        rows = duckdb.read_parquet(f"{folder}/{table}/*/*.parquet", hive_partitioning=True)
        assert sorted(rows.columns) == sorted(["repo", *re.findall(r"\w+", cells)])
        assert len(rows.filter("repo = 'shop'")) == written["rows"][table] > 0
    commits = duckdb.read_parquet(f"{folder}/commits/*/*.parquet", hive_partitioning=True).filter(
        "repo = '../a b'"
    )
    assert commits.select("paths, epoch(committed_at)").fetchall() == [(["caf?.py"], repo.now)]
    records = (
        duckdb.read_parquet(f"{folder}/records/*/*.parquet", hive_partitioning=True)
        .select("record")
        .fetchall()
    )
    assert [json.loads(line) for (line,) in records] == shop.records()


def test_without_duckdb_the_cure_is_named(shop, tmp_path):
    code = "import sys; sys.modules['duckdb'] = None; import git_kaizen.__main__"
    done = shop.run(sys.executable, "-c", code, "dump", tmp_path / "dump", status=2)
    assert "pip install duckdb" in done.stderr and not (tmp_path / "dump").exists()


def test_a_dump_folder_that_cannot_be_made_is_bad_input(repo):
    repo.commit({"a.py": "a = 1\n"})
    assert "cannot make" in repo.kaizen("dump", "a.py/dump", status=2).stderr


def test_two_repositories_of_one_name_are_both_dumped_and_each_once(tmp_path):
    first, second = (Repo.create(tmp_path / team / "app") for team in ("ours", "theirs"))
    tips = [repo.commit({"a.py": repo.path.parent.name}) for repo in (first, second)]
    copy = first.clone(tmp_path / "copy/app")
    for repo in (first, second, second, copy):
        repo.kaizen("dump", tmp_path / "dump")
    rows = duckdb.read_parquet(f"{tmp_path}/dump/commits/*/*.parquet", hive_partitioning=True)
    found = rows.order("repo").select("repo[:4], commit_id").fetchall()
    assert found == [("app", tips[0]), ("app~", tips[1])]
