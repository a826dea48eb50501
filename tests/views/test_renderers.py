"""Each renderer, on documents made for the purpose."""

import csv
import io
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_kaizen.views import document as doc
from git_kaizen.views.plain import plain
from git_kaizen.views.render import axes, html, markdown, terminal
from git_kaizen.views.render import csv as spreadsheet

from parsed_html import MARKDOWN, Page

MARKUP = st.text("ab1 \\|`*_[]()<>&#;!~$@:/w.\n-=+", min_size=1, max_size=20)
SPANS = st.sampled_from([str, doc.Code, doc.Command, doc.Clipped])
ODD = '<script>"x"</script> \x1b[31m\u202e [a](b) @team'


def document(*blocks):
    return doc.Document(blocks)


def with_text_everywhere(text):
    estimate = doc.PlottedValue(0.5, 0.4, 0.6)
    inline = [
        *(kind(text) for kind in (str, doc.Code, doc.Command, doc.Clipped)),
        doc.Link(text, "javascript:alert(1)"),
        doc.Status(text, is_good=True),
        doc.Wordings([text, text]),
    ]
    blocks = [
        doc.Paragraph(inline, "lead"),
        doc.Items([inline]),
        doc.Facts([(text, inline)]),
        doc.Listing([text, "```", text]),
        doc.Table([text, text], [[text, inline]], kinds=[text, text], caption=text, note=text),
        doc.RowChart(text, text, "dots", [doc.ChartRow(text, text, estimate)]),
        doc.TimeChart(text, text, "curves", [doc.Series(text, [estimate])], {0: text}, (0, text)),
    ]
    nested = doc.Section([doc.Details(text, [doc.Entry(text, blocks, text)])], text)
    return doc.Document([nested], text, [text])


def test_text_stays_text_in_every_part_of_a_document():
    odd, tame = with_text_everywhere(ODD), with_text_everywhere("a")
    written = [each.render(odd, full=True) for each in (terminal, markdown, html)]
    assert not re.search("[\x1b\u202e]|javascript", "".join(written))
    assert Page(html.render(odd)).tags == Page(html.render(tame)).tags
    comment = MARKDOWN.render(markdown.render(odd))
    assert Page(comment).tags == Page(MARKDOWN.render(markdown.render(tame))).tags
    assert "@team" not in re.sub("<code>.*?</code>", "", comment, flags=re.S)


@given(st.lists(st.builds(lambda kind, text: kind(text), SPANS, MARKUP), min_size=1, max_size=3))
def test_any_text_comes_back_from_markdown(text):
    wanted = plain(doc.words(text)).replace(" ", "")
    table = doc.Table(["a", "b"], [[text, "end"]])
    page = Page(MARKDOWN.render(markdown.render(document(table))))
    assert [cell.replace(" ", "") for cell in page.tables[0][1][1]] == [wanted, "end"]
    assert page.tags <= {"table", "thead", "tbody", "tr", "th", "td", "code"}
    page = Page(MARKDOWN.render(markdown.render(document(doc.Paragraph(text)))))
    assert "".join(page.text.split()) == wanted and page.tags <= {"p", "code"}


def test_a_command_can_be_pasted_from_every_format():
    command = "git diff a b -- 'x`y|@z  <w>' " + "long/path " * 20 + "end"
    shown = document(doc.Paragraph(["Next: ", doc.Command(command)], "action"))
    assert terminal.render(shown) == f"Next: {command}\n"
    for page in (MARKDOWN.render(markdown.render(shown)), html.render(shown)):
        assert unescape(re.search("<code.*?>(.*?)</code>", page)[1]) == command


def test_links_lead_to_their_page():
    shown = document(doc.Paragraph(["Look!", doc.Link("abc", "https://git.example/a(b)/abc")]))
    assert terminal.render(shown) == "Look!abc\n"
    comment = Page(MARKDOWN.render(markdown.render(shown)))
    assert comment.attributes == [("href", "https://git.example/a%28b%29/abc")]
    assert ("href", "https://git.example/a(b)/abc") in Page(html.render(shown)).attributes


def test_details_are_folded_unless_shown_in_full():
    shown = document(doc.Paragraph("Short"), doc.Details("More", [doc.Paragraph("Long")]))
    assert terminal.render(shown) == "Short\n"
    assert terminal.render(shown, full=True) == "Short\n\nMore\n\nLong\n"
    for each in (markdown, html):
        assert "<details>" in each.render(shown) and "Long" in each.render(shown)
        assert "<details open>" in each.render(shown, full=True)


def test_a_terminal_cuts_a_subject_but_not_what_follows_it():
    row = ["abc ", doc.Clipped("A subject that goes on and on"), " (late)"]
    assert terminal.render(document(doc.Items([row])), 30) == "abc A subject that g... (late)\n"


def test_a_terminal_explains_the_marks_that_it_printed():
    table = doc.Table(["name", "rate"], [["a", ["5%", doc.Flag("too_few"), " of 3"]]])
    assert terminal.render(document(table)) == "name      rate\na     5%* of 3\n* too few.\n"
    assert "| 5% of 3, too few |" in markdown.render(document(table))


def test_columns_that_do_not_fit_continue_below():
    table = doc.Table(["name", "first", "second"], [["a-very-long-name-1", "1", "2"]])
    assert terminal.render(document(table), 20).splitlines() == [
        "name           first",
        "a-very…name-1      1",
        "name          second",
        "a-ver…name-1       2",
    ]


def test_wide_characters_keep_columns_in_line():
    table = doc.Table(["name", "n"], [["改善" * 9, "1"], ["改", "2"]])
    assert terminal.render(document(table), 16).splitlines() == [
        "name           n",
        "改善改…善改善  1",
        "改             2",
    ]


def test_a_spreadsheet_gets_numbers_but_no_formulas():
    table = doc.Table(["=name", "gap"], [["-2+3", "-3.1"], [doc.Code("a;@b"), "4"]])
    written = spreadsheet.render(document(doc.Paragraph("Left out"), table))
    rows = [["'=name", "gap"], ["'-2+3", "-3.1"], ["a;'@b", "4"]]
    assert list(csv.reader(io.StringIO(written))) == rows


def places(chart, pattern):
    return [tuple(map(float, found)) for found in re.findall(pattern, html.render(document(chart)))]


def test_a_dot_and_its_interval_stand_where_the_scale_says():
    rows = [doc.ChartRow("a", "", doc.PlottedValue(0.75, 0.7, 0.9))]
    chart = doc.RowChart("", "", "dots", rows)
    scale = [(0, 70), (25, 75), (50, 80), (75, 85), (100, 90)]
    assert places(chart, r'<text x="([\d.]+)%".*>(\d+)%<') == scale
    assert places(chart, r'x1="([\d.]+)%" x2="([\d.]+)%".*\s+<circle cx="([\d.]+)%"') == [
        (0, 100, 25)
    ]


def test_stacks_add_up_and_a_curve_breaks_where_it_has_no_value():
    def series(*values):
        return doc.Series("a", [doc.PlottedValue(value) for value in values])

    stacks = doc.TimeChart("", "", "stacks", [series(2, 0), series(8, 5)], {})
    drawn = places(stacks, r'<rect .* x="([\d.]+)%".*\s+y="([\d.]+)%" height="([\d.]+)%"')
    assert drawn == [(5, 80, 20), (5, 0, 80), (55, 50, 50)]
    curve = doc.TimeChart("", "", "curves", [series(1, 0.5, None, 0.25, 0)], {})
    assert 'd="M0,0 25.0,50.0M75.0,75.0 100,100"' in html.render(document(curve))


@pytest.mark.parametrize(("weeks", "faint"), [(5, 0), (40, 1)])
def test_a_tiny_sample_does_not_stretch_a_trend_and_fades_in_a_long_one(weeks, faint):
    estimates = [doc.PlottedValue(0.02, 0.01, 0.05)] * weeks + [
        doc.PlottedValue(0, 0, 0.8, is_sure=False)
    ]
    chart = doc.TimeChart("", "", "dots", [doc.Series("a", estimates)], {})
    assert axes.value_axis(chart).start == 0.05
    assert html.render(document(chart)).count('class="faint"') == faint


@pytest.mark.parametrize("form", ["dots", "gaps"])
@given(st.lists(st.floats(0, 1), min_size=1, max_size=4))
def test_an_axis_holds_every_value_and_has_a_few_distinct_ticks(form, values):
    rows = [doc.ChartRow("a", "", doc.PlottedValue(value)) for value in values]
    axis = axes.row_axis(doc.RowChart("", "", form, rows))
    assert axis.start - 1e-6 <= min(values) and max(values) <= axis.end + 1e-6
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
    assert form == "gaps" or 0 <= axis.start < axis.end <= 1
