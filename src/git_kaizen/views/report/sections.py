"""The report as a document. A function in `SECTIONS` appears in the terminal, Markdown and HTML."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from git_kaizen.metrics.scores import Report
from git_kaizen.views.document import Block, Details, Document, Paragraph, Section
from git_kaizen.views.recommendation import recommendation_blocks
from git_kaizen.views.render import terminal
from git_kaizen.views.report import cost, funnel, like_for_like, notes, scores
from git_kaizen.views.report.scope import Room, Scope

if TYPE_CHECKING:
    from git_kaizen.queries.page import Page

_Section = Callable[[Scope], Iterable[Block]]

_SCREEN_ROWS, _PAGE_GROUPS = 31, 6
# A screen takes the first that fits.
_ROOMS = (
    Room(groups=10, session_groups=10, funnel_groups=10, comparisons=4),
    Room(groups=6, session_groups=4, funnel_groups=6, comparisons=3),
    Room(groups=5, session_groups=0, funnel_groups=5, comparisons=3),
    Room(groups=4, session_groups=0, funnel_groups=4, comparisons=2),
    Room(groups=3, session_groups=0, funnel_groups=3, comparisons=2),
    Room(groups=3, session_groups=0, funnel_groups=0, comparisons=2),
)


def _recommendation(scope: Scope) -> Iterator[Block]:
    found = scope.report.recommendation
    if not scope.page:
        yield Section(recommendation_blocks(found))
        return
    lead, *step = recommendation_blocks(found._replace(sentences=found.sentences[:1]))
    chart = like_for_like.deciding_chart(scope) or next(scores.charts(scope), None)
    rest = Paragraph(" ".join(found.sentences[1:]))
    yield Section([lead, rest, *step, *([chart] if chart else [])])


def _folded_on_page(section: _Section) -> _Section:
    def folded(scope: Scope) -> Iterator[Block]:
        blocks = list(section(scope))
        if scope.page and blocks and isinstance(first := blocks[0], Section):
            yield Details(first.title, [*first.blocks, *blocks[1:]])
        else:
            yield from blocks

    return folded


def _evidence(scope: Scope) -> Iterator[Block]:
    if scope.page:
        # It loads the views of several other commands.
        from git_kaizen.views.report.evidence import evidence

        yield from evidence(scope, scope.page)


SECTIONS: list[_Section] = [
    _recommendation,
    scores.history,
    _folded_on_page(funnel.funnel),
    _folded_on_page(like_for_like.like_for_like),
    _folded_on_page(cost.cost),
    _folded_on_page(scores.witnessed_sessions),
    notes.alerts,
    _evidence,
    scores.self_reported,
    scores.every_figure,
    notes.notes,
]


def report_document(report: Report) -> Document:
    return _document(Scope(report, Room()), "Whose work lasts")


def page_document(page: Page) -> Document:
    names = page.repositories
    place = f"{len(names):,} repositories" if names[1:] else names[0]
    return _document(
        Scope(page.report, Room(groups=_PAGE_GROUPS, details=100), page),
        f"Whose work lasts in {place}",
    )


def screen_document(report: Report, width: int) -> Document:
    """With as many groups as one screen holds. Whoever asks for other groups wants to see them."""
    if report.by != "agent":
        return report_document(report)
    for room in _ROOMS:
        document = _document(Scope(report, room))
        if terminal.render(document, width).count("\n") <= _SCREEN_ROWS:
            break
    return document


def _document(scope: Scope, title: str = "") -> Document:
    blocks = [block for section in SECTIONS for block in section(scope)]
    blocks.sort(key=lambda block: isinstance(block, Details))
    return Document(blocks, title, scope.report.warnings)
