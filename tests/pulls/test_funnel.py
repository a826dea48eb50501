"""The landing rate and the funnel in a report."""

import pytest

from git_kaizen.records import timestamp

from forge import ANN, CURSOR, DEVIN, Forge, new_file


@pytest.fixture
def forge(tmp_path):
    """Devin proposes five: two last, one is reverted, one is abandoned and one is open."""
    forge = Forge.start(tmp_path / "forge")
    for number, name in enumerate("abcd", 1):
        forge.propose(number, new_file(name))
    forge.merge(1)
    forge.squash(2)
    forge.revert(forge.squash(3), author=ANN)
    forge.commit(new_file("b", 15), author=ANN)
    forge.propose(5, new_file("e"), author=CURSOR)
    forge.wait(40)
    forge.propose(6, new_file("f"))
    return forge


def report(forge, *options):
    found = forge.json("report", "--all", "--as-of", timestamp(forge.now), *options)
    return {"total": found["totals"]} | {group["name"]: group for group in found["groups"]}


def test_the_rate_leaves_out_open_pull_requests(forge):
    rates = {name: group["metrics"]["landing_rate"] for name, group in report(forge).items()}
    counts = {name: (r["numerator"], r["denominator"], r["maturing"]) for name, r in rates.items()}
    assert counts == {
        "total": (3, 5, 1),
        "devin": (3, 4, 1),
        "cursor": (0, 1, 0),
        "unattributed": (0, 0, 0),
    }
    assert (rates["devin"]["witness"], rates["devin"]["ledger"]) == ("independent", "pulls")


def test_the_funnel_follows_work_to_the_lines_that_lasted(forge):
    groups = report(forge)
    stages = ("proposed", "open", "landed", "kept", "lines_landed", "lines_lasting")
    assert [groups["devin"]["funnel"][stage] for stage in stages] == [5, 1, 3, 2, 60, 35]
    assert "funnel" not in groups["unattributed"]


def test_a_commit_that_holds_two_groups_work_gives_lines_to_neither(tmp_path):
    forge = Forge.start(tmp_path / "forge")
    forge.propose(1, new_file("a"))
    forge.propose(2, new_file("b"), base=1, author=CURSOR)
    forge.squash(2)
    forge.wait(40)
    lines = {n: g["funnel"]["lines_landed"] for n, g in report(forge).items() if "funnel" in g}
    assert lines == {"total": 40, "devin": 0, "cursor": 0}


def test_a_merge_brings_its_lines_from_before_the_window(tmp_path):
    forge = Forge.start(tmp_path / "forge")
    forge.propose(1, new_file("a"))
    forge.wait(100)
    forge.amend(1, new_file("b"))
    forge.merge(1)
    assert forge.json("report")["totals"]["funnel"]["lines_lasting"] == 40


def test_every_format_shows_the_funnel_only_where_there_are_pull_requests(forge):
    formats = [(), ("--full",), ("--format", "markdown"), ("--format", "html")]
    for options in formats:
        assert "35 of 60" in forge.kaizen("report", "--all", *options).stdout, options
    for number in range(1, 7):
        forge.git("update-ref", "-d", f"refs/pull/{number}/head")
    for options in formats:
        assert "proposed" not in forge.kaizen("report", "--all", *options).stdout, options


def test_the_reports_filters_and_groups_apply(forge):
    forge.propose(7, new_file("src/g") | {"docs/g.md": "One\nTwo\n"}, author=ANN)
    forge.squash(7)
    forge.wait(40)

    def numbers(*options):
        return [row["number"] for row in forge.json("pulls", "--all", *options)["pulls"]]

    assert numbers("--agent", "cursor") == [5]
    assert numbers("--author", "ann@") == numbers("--path", "docs") == [7]
    assert numbers("--until", "2024-02-01", "--status", "abandoned") == [5, 4]
    assert report(forge, "--by", "kind")["docs"]["funnel"]["lines_lasting"] == 2
    assert report(forge, "--path", "src")["total"]["funnel"]["lines_lasting"] == 20
    assert report(forge, "--by", "month")["2024-01"]["funnel"]["proposed"] == 5


def test_landing_rates_are_compared_on_like_work_and_can_gate(repo):
    stream = (
        "commit refs/heads/main\nmark :1\ncommitter D <d@example.com> 1700000000 +0000\ndata 0\n"
    )
    for n in range(2, 202):
        who, text = (CURSOR if n % 2 else DEVIN), f"value = {n}\n"
        commit = (
            f"committer {who[0]} <{who[1]}> {1_700_000_000 + n * 40_000} +0000\ndata 0\n{{}}"
            f"M 644 inline f{n}.py\ndata {len(text)}\n{text}\n"
        )
        stream += f"commit refs/pull/{n}/head\n" + commit.format("from :1\n")
        if n % 2 or n % 8 == 0:
            stream += "commit refs/heads/main\n" + commit.format("")
    repo.git("fast-import", "--quiet", stdin=stream)
    comparisons = repo.json("report", "--all")["comparisons"]
    (landing,) = [one for one in comparisons if one["metric"] == "landing_rate"]
    assert (landing["winner"], abs(landing["raw_difference"])) == ("cursor", 0.75)
    gate = ("check", "landing_rate", "--min", "0.5", "--all", "--agent")
    repo.kaizen(*gate, "cursor")
    repo.kaizen(*gate, "devin", status=1)
