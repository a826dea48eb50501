"""The HTML page: its estimates, its links, and how a real browser shows it."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from scipy.stats import CensoredData, ecdf

from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.trends import survival_curve, undone_paths, weeks
from git_kaizen.metrics.window import Query
from git_kaizen.records import timestamp
from git_kaizen.sync.website import parse_website

from scratch import DAY, START, Repo, numbered

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
MISFITS = """() => {
  const misfits = [], CARDS = 'figure, article, .table';
  for (const element of document.querySelectorAll('body *')) {
    const isLabel = element.tagName === 'text';
    const own = element.getBoundingClientRect();
    if (!own.width || (element.closest('svg') && !isLabel)) continue;
    const room = (element.parentElement.closest(CARDS) || document.body).getBoundingClientRect();
    const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    const size = parseFloat(getComputedStyle(element).fontSize);
    const illegible = isLabel ? size * element.getScreenCTM().a < 11 : spills;
    if (own.left < room.left || own.right > room.right + 1 || illegible)
      misfits.push(element.outerHTML.slice(0, 120));
  }
  return misfits;
}"""


def test_the_curve_is_kaplan_meier_with_young_and_replaced_lines_censored(repo):
    """Ten files of 6 lines a day apart, then ten young ones. Ages are in days."""
    for n in range(10):
        repo.commit({f"old{n}.py": numbered(f"old{n}", 6)}, session=f"s{n}")
        repo.now += DAY - 7200
    repo.commit({"old7.py": None}, session="other")  # At 3 days.
    repo.now += 20 * DAY - 7200
    repo.commit({"old9.py": numbered("old9", 2)}, session="s9")  # Its own, at 21 days.
    repo.now += DAY - 7200
    repo.commit({"old0.py": numbered("old0", 3)}, session="other")  # At 31 days.
    repo.wait(20)
    for n in range(10):
        repo.commit({f"young{n}.py": numbered(f"young{n}", 6)})
    analysis = analyse(
        repo.open(), Query(since=None, as_of=timestamp(repo.now + 4 * DAY)), detail=True
    )

    curve = survival_curve(analysis.work, analysis.window.as_of, 40)

    watched = [4] * 60 + [21] * 4 + [45] * 47
    expected = ecdf(CensoredData(uncensored=[3] * 6 + [31] * 3, right=watched)).sf
    assert curve == pytest.approx(expected.evaluate(range(41)))
    assert curve[31] == pytest.approx(0.95 * 47 / 50)


def test_weeks_begin_on_monday_and_add_up(shop):
    analysis = analyse(shop.open(), Query(as_of="2024-03-01"), detail=True)
    found = weeks(Slice.whole([analysis]), 100)
    assert [week.start for week in found] == list(range(START, START + 49 * DAY, 7 * DAY))
    reverts = [week.metrics["revert_rate"] for week in found]
    assert sum(week.denominator for week in reverts) == 44
    assert [week.numerator for week in reverts] == [3, 1, 0, 0, 0, 0, 0]
    assert [bool(week.maturing) for week in reverts] == [False] * 4 + [True] * 3
    assert sorted(undone_paths(analysis.work)) == [(f"src/shop_{n}.py", 1, 2) for n in range(4)]


@pytest.mark.parametrize(
    ("url", "pages"),
    [
        ("https://me:secret@github.com/a/b.git", "https://github.com/a/b/commit/"),
        (
            "https://secret@git.example:8443/t/b/?token=secret",
            "https://git.example:8443/t/b/commit/",
        ),
        ("git@gitlab.com:a/sub/b.git", "https://gitlab.com/a/sub/b/-/commit/"),
        ("ssh://git@ssh.github.com:443/a/b", "https://github.com/a/b/commit/"),
        ("git@bitbucket.org:a/b.git", "https://bitbucket.org/a/b/commits/"),
        ("git@ssh.dev.azure.com:v3/a/p/b", "https://dev.azure.com/a/p/_git/b/commit/"),
        ('https://git.example/t/"b c', "https://git.example/t/%22b%20c/commit/"),
        ("https://git.example/scm/ops/b.git", "https://git.example/projects/OPS/repos/b/commits/"),
        ("https://git.example/bb/scm/~me/b", "https://git.example/bb/users/me/repos/b/commits/"),
        ("ssh://git@git.example:7999/ops/b.git", None),
        ("git@bitbucket.example:ops/b.git", None),
        ("ssh://me@git.example:29418/platform/b", None),
        ("https://me@git.example/a/platform/b", None),
        ("https://review.example/platform/b", None),
        ("https://git.example/b", None),
        ("https://go.googlesource.com/a/b", "https://go.googlesource.com/b/+/"),
        ("https://me:12/secret@git.example/a/b", None),
        ("https://me:sec#ret@git.example/a/b", None),
        ("git@github.com-work:a/b.git", None),
        ("javascript://git.example/a", None),
        ("file:///srv/a.git", None),
        ("../a.git", None),
    ],
)
def test_commit_pages_follow_from_the_remote(url, pages):
    website = parse_website(url)
    assert (website and website.commit_pages) == pages


def test_undos_link_to_the_host_without_credentials(repo):
    repo.git("remote", "add", "origin", "https://me:secret@git.example/team/shop.git")
    change = repo.commit({"a.py": numbered("a", 9)}, session="s")
    undo = repo.revert(change)
    html = repo.kaizen("report", "--format", "html", "--as-of", "2024-01-02").stdout
    assert all(
        f'href="https://git.example/team/shop/commit/{oid}"' in html for oid in (change, undo)
    )
    assert "secret" not in html and ">maturing</text>" in html


def test_one_commit_and_an_empty_window_still_give_a_page(repo):
    repo.commit({"a.py": "a = 1\n"})
    assert "Commits by week" in repo.kaizen("report", "--format", "html").stdout
    empty = repo.kaizen("report", "--format", "html", "--since", "2025-01-01").stdout
    assert "no commit in this window can be scored" in empty


@pytest.mark.parametrize("kind", ["demo", "long names"])
def test_a_browser_shows_the_page_whole_and_asks_for_nothing(kind, repo, tmp_path):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip("no Chromium is installed")
    if kind == "demo":
        repo.kaizen("demo", tmp_path / "demo")
        repo = Repo(tmp_path / "demo")
    else:
        for n, name in enumerate(["W" * 90, "改善" * 30, "a/very/long-model-name-" * 5]):
            files = {f"{'folder' * 20}/{n}.py": numbered(name[:9], 9)}
            repo.revert(repo.commit(files, name * 3, session=f"s{n}", agent=name, model=name))
    file = tmp_path / "report.html"
    repo.kaizen("report", "--output", file)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page, seen, inks = browser.new_page(), [], set()
        page.on("console", lambda message: seen.append(message.text))
        page.on("pageerror", lambda error: seen.append(error.message))
        page.on("request", lambda request: seen.append(request.url))
        page.goto(file.as_uri())
        for width in (390, 1280) if kind == "demo" else ():
            page.set_viewport_size({"width": width, "height": 900})
            (chart,) = page.locator("figure:visible").all()
            assert "Line survival on like work" in chart.inner_text()
            assert chart.evaluate("chart => chart.getBoundingClientRect().bottom") <= 900
            assert page.evaluate("document.documentElement.scrollHeight") <= 3 * 900
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        for width, scheme in [(390, "light"), (390, "dark"), (1280, "light"), (1280, "dark")]:
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.evaluate(MISFITS) == []
            inks.add(page.evaluate("getComputedStyle(document.querySelector('text')).fill"))
        assert seen == [file.as_uri()] and len(inks) == 2
        assert page.locator("script").count() == 0
        assert page.locator("figure").count() == page.locator("figure:has(svg)").count() > 8
        incidents = page.locator("details", has_text="incidents in detail").locator("article")
        assert incidents.count() == min(
            100, repo.json("digest", "--since=90d")["period"]["incidents"]
        )
        experiments = page.locator("article", has_text="hypothesis")
        assert experiments.count() == (2 if kind == "demo" else 0)
