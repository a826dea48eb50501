"""Every format gives the same numbers, and text from commits and records stays text in each."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.views import figures
from git_kaizen.views.markdown import escaped
from git_kaizen.views.plain import plain

from scratch import numbered

pytestmark = pytest.mark.usefixtures("fonts")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NAMES = [
    "<script>alert(1)</script>",
    "a|b\\|c\n| d",
    "\x1b[31mred\x07\u202e\uffff",
    '=HYPERLINK("x");@SUM(1)',
    "[a](b) **c** `d` $x^$ @team #1",
]


class Page(HTMLParser):
    """The tags, the attributes, the text and the tables' rows of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.tables, self.text, self._cell = set(), [], [], "", None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs
        if tag == "table":
            self.tables.append((dict(attrs).get("data-metric"), []))
        elif tag == "tr":
            self.tables[-1][1].append([])
        elif tag in ("td", "th"):
            self._cell = len(self.text)

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.tables[-1][1][-1].append(self.text[self._cell :].strip())

    def handle_data(self, data):
        self.text += data.replace("\u200b", "")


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
    if form == "markdown":
        tables = zip(re.findall(r"### .*`(\w+)`", text), (t[1] for t in page.tables), strict=True)
    else:
        tables = [(name, rows) for name, rows in page.tables if name and rows[0][0] == "agent"]
    shown = {(row[0], metric): row[1:] for metric, rows in tables for row in rows[1:]}
    groups = [whole["totals"], *whole["groups"]] if form == "markdown" else []
    for group in (group for group in groups if "funnel" in group):
        counts = [str(group["funnel"][stage]) for stage in ("proposed", "landed", "kept")]
        assert shown.pop((group.get("name", "total"), "funnel"))[:3] == counts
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


@given(st.text("ab \\|`*_[]()<>&#;!~$@:/w.\n-=", max_size=20))
def test_any_text_comes_back_from_a_markdown_cell(text):
    page = Page(MARKDOWN.render(f"| a | b |\n|---|---|\n| {escaped(text)} | end |"))
    assert page.tables[0][1][1] == [plain(text).strip(), "end"]
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td"}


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
    assert loaded.isdisjoint({"matplotlib", "numpy", "jinja2", "duckdb", "multiprocessing"})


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
