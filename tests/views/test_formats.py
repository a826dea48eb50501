"""Every format gives the same numbers, and text from commits and records stays text in each."""

import csv
import io
import json
import re

import pytest
from click.testing import CliRunner

from git_kaizen.cli.main import kaizen
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.views import figures
from git_kaizen.views.document import Details, Paragraph, Section, Table
from git_kaizen.views.plain import plain
from git_kaizen.views.report import sections

from parsed_html import MARKDOWN, Page
from scratch import numbered

NAMES = [
    "<script>alert(1)</script>",
    "a|b\\|c\n| d",
    "\x1b[31mred\x07\u202e\uffff",
    '=HYPERLINK("x");@SUM(1)',
    "[a](b) **c** `d` $x^$ @team #1",
]


def report(repo, form, *options):
    return repo.kaizen("report", "--format", form, "--as-of", "2024-03-01", *options).stdout


def figures_of(whole):
    """(group, metric) to its JSON."""
    return {
        (group.get("name", "total"), metric): found
        for group in [whole["totals"], *whole["groups"]]
        for metric, found in (group["metrics"] | group["self_reported"]).items()
    }


def assert_same(cells, metric, found):
    numbers = [float(n.replace(",", "")) for n in re.findall(r"\d[\d,.]*", " ".join(cells))]
    scale = 100 if "%" in cells[0] else 1
    counts = [] if metric in ("avg_quality_score", "noop_streak") else [found["numerator"]]
    ends = [] if found["low"] is None else [found["low"] * scale, found["high"] * scale]
    wanted = [found["value"] * scale, *counts, found["denominator"], *ends]
    wanted += [found["maturing"]] if found.get("maturing") else []
    assert numbers == pytest.approx(wanted, abs=0.056 if scale == 100 else 0.0051), metric
    assert cells[-1] == found["status"]


def test_csv_has_the_numbers_of_the_json(shop):
    wanted = figures_of(json.loads(report(shop, "json")))
    rows = list(csv.DictReader(io.StringIO(report(shop, "csv"))))
    assert [(row["group"] or row["by"], row["metric"]) for row in rows] == list(wanted)
    for row, found in zip(rows, wanted.values(), strict=True):
        for field in found.keys() & row.keys():
            assert row[field] == ("" if found[field] is None else str(found[field]))


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_tables_have_the_numbers_of_the_json(shop, form):
    whole, text = json.loads(report(shop, "json")), report(shop, form)
    wanted = {key: found for key, found in figures_of(whole).items() if found["value"] is not None}
    page = Page(MARKDOWN.render(text) if form == "markdown" else text)
    shown = {
        (row[0], title[1]): row[1:]
        for before, (headings, *rows) in page.tables
        if headings[0] == "agent" and (title := re.search(r"(\w+); witness: \w+\)?\s*$", before))
        for row in rows
    }
    (funnel,) = (rows for _, rows in page.tables if rows[0][0] == "pull requests")
    assert {name: row[:3] for name, *row in funnel[1:]} == {
        group.get("name", "total"): [str(stages[s]) for s in ("proposed", "landed", "kept")]
        for group in [whole["totals"], *whole["groups"]]
        if (stages := group.get("funnel"))
    }
    assert shown.keys() == wanted.keys() and len({metric for _, metric in shown}) == 13
    for key, cells in shown.items():
        assert_same(cells, key[1], wanted[key])
    assert whole["finding"] in page.text


def test_the_terminal_has_the_numbers_of_the_json(shop):
    wanted = figures_of(json.loads(report(shop, "json")))
    checked = set()
    for block in report(shop, "terminal", "--full").split("\n\n"):
        title = re.search(r"\((\w+); witness", block)
        for line in block.split("\n")[2:] if title else ():
            name, *cells = re.split(r"\s{2,}", line.strip())
            if found := wanted.get((name, title[1])):
                checked.add(title[1])
                assert_same([c for n, c in enumerate(cells) if n < 3 or c != "0"], title[1], found)
    assert len(checked) == 13


def test_odd_names_and_subjects_stay_text(repo):
    for n, name in enumerate(NAMES):
        files = {f"<b>{n}.py": numbered(f"f{n}", 9)}
        change = repo.commit(files, name, session=f"s{n}", agent=name, model=name)
        repo.revert(change, author=("Other", "other@example.com"))
    names = {plain(name) for name in NAMES}
    texts = {form: report(repo, form) for form in ("terminal", "markdown", "csv", "html")}
    assert not re.search("[\x1b\x07\u202e]", "".join(texts.values()))

    rendered = Page(MARKDOWN.render(texts["markdown"]))
    assert {row[0] for row in rendered.tables[0][1]} >= names
    assert rendered.tags.isdisjoint({"script", "a", "img", "em"})
    assert not re.search(r"@team|#1\b", texts["markdown"])

    page = Page(texts["html"])
    assert "script" not in page.tags and all(name in page.text for name in names)
    assert "<b>0.py" in page.text

    for separator in ",;":
        cells = [
            c for row in csv.reader(io.StringIO(texts["csv"]), delimiter=separator) for c in row
        ]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_a_new_section_is_one_function_and_appears_in_every_format(shop, monkeypatch):
    def busiest(scope):
        group = max(scope.report.groups, key=lambda group: group.commits)
        table = Table(["busiest", "commits"], [[group.name, f"{group.commits} in all"]])
        yield Section([table, Details("Why", [Paragraph("It never sleeps.")])], "Who works most")

    monkeypatch.setattr(sections, "SECTIONS", [busiest, *sections.SECTIONS])
    monkeypatch.chdir(shop.path)

    def printed(*options):
        return CliRunner().invoke(kaizen, ["report", *options], catch_exceptions=False).stdout

    screen, full = printed(), printed("--full")
    assert screen.startswith("busiest    commits\nclaude   20 in all\n") and "sleeps" not in screen
    assert full.startswith("Who works most\nbusiest") and "It never sleeps." in full
    for html in (MARKDOWN.render(printed("--format=markdown")), printed("--format=html")):
        assert Page(html).tables[0][1] == [["busiest", "commits"], ["claude", "20 in all"]]
        assert re.search(r"<details>\s*<summary>Why</summary>.{,30}It never sleeps", html, re.S)


def test_the_ending_of_the_output_chooses_the_format(shop, tmp_path):
    for name, form in {"a.MD": "markdown", "new/a.csv": "csv", "a.txt": "terminal"}.items():
        assert not shop.kaizen("report", "--as-of", "2024-03-01", "-o", tmp_path / name).stdout
        assert (tmp_path / name).read_text() == report(shop, form)


@pytest.mark.parametrize(
    "options",
    [["--format", "pdf"], ["--json", "--format", "csv"], ["-o", "src"], ["-o", "src/shop_9.py/a"]],
)
def test_a_bad_format_or_output_is_bad_usage(shop, options):
    done = shop.kaizen("report", *options, status=2)
    assert "hint: " in done.stderr and not done.stdout


@pytest.mark.parametrize("form", ["terminal", "json"])
def test_the_everyday_formats_load_no_heavy_library(shop, form):
    done = shop.kaizen("report", "--format", form, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "click" in loaded
    assert loaded.isdisjoint({"rich", "numpy", "jinja2", "duckdb", "multiprocessing"})


@pytest.mark.parametrize(
    ("form", "low", "value", "high", "text"),
    [
        ("share", 0.00098, 0.005, 0.031, "0.5% 0.1-3.1%"),
        ("share", 0.326, 0.9, 0.99999, "90.0% 32.6-100.0%"),
        ("share", 0.00001, 0.00004, 0.0002, "0.004% 0.001-0.020%"),
        ("share", 0.9998, 0.99996, 1, "99.996% 99.98-100.00%"),
        ("mean", 0.0007, 0.004, 0.05, "0.004 0.00-0.05"),
    ],
)
def test_both_ends_are_spelt_alike_and_little_is_not_zero(form, low, value, high, text):
    found = Measurement("ok", value=value, low=low, high=high, form=form)
    assert f"{figures.value(found)} {figures.interval(found)}" == text
