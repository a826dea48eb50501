"""What a result says, apart from its format.

Every string is literal text, whoever wrote it. Only the renderers escape, wrap and align.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

_IN_BACKTICKS = re.compile("`([^`]+)`")
_LONGEST_CLIPPED = 160


class Code(NamedTuple):
    """The name of a command or a setting, inside a sentence."""

    text: str


class Command(NamedTuple):
    """To be pasted into a shell, so it is never wrapped or shortened."""

    text: str


class Link(NamedTuple):
    """A terminal shows only the text, and so do the others unless it leads to a web page."""

    text: str
    url: str

    @property
    def is_web_page(self) -> bool:
        return self.url.startswith(("https://", "http://"))


class Clipped(NamedTuple):
    """Text of any length, such as a subject. A terminal cuts it to stay on one line."""

    whole: str

    @property
    def text(self) -> str:
        return self.cut_to(_LONGEST_CLIPPED)

    def cut_to(self, length: int) -> str:
        return self.whole if len(self.whole) <= length else self.whole[: length - 3] + "..."


class Wordings(NamedTuple):
    """One thing said ever more briefly. A terminal takes the first that fits its line."""

    choices: Sequence[Text]

    @property
    def text(self) -> str:
        return words(self.choices[0])


class Status(NamedTuple):
    text: str
    is_good: bool


class Flag(NamedTuple):
    """After a figure whose status is not `ok`. A terminal shows a mark, and explains it below."""

    status: str

    @property
    def text(self) -> str:
        return self.status.replace("_", " ")


Span = str | Code | Command | Link | Clipped | Wordings | Status | Flag
Text = Span | list[Span]


class Paragraph(NamedTuple):
    """The `lead` is the document's answer, and the `action` what to do next. It may be empty."""

    text: Text
    role: Literal["body", "lead", "note", "action"] = "body"


class Items(NamedTuple):
    items: Sequence[Text]


class Facts(NamedTuple):
    """Labels, each with its text. A label that is a number is read as the start of its text."""

    rows: Sequence[tuple[str, Text]]


class Listing(NamedTuple):
    """Lines in a fixed-width font, as they are."""

    lines: Sequence[str]


class Table(NamedTuple):
    """The first column names the rows. The others hold figures, but for the `word_columns`."""

    headings: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    has_total: bool = False
    word_columns: Collection[int] = ()
    # For each column, a heading that it shares with its neighbours. The first says what they are.
    kinds: Sequence[str] = ()
    caption: str = ""
    # A terminal shows it only in full.
    note: str = ""
    # If set, a terminal lets the lines run long rather than shorten a name.
    is_wide: bool = False


class PlottedValue(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None
    # False if its sample is too small.
    is_sure: bool = True


class ChartRow(NamedTuple):
    """`colour` numbers a colour of the page; None is grey. `cross` marks a second value."""

    name: str
    text: str
    estimate: PlottedValue
    colour: int | None = None
    cross: float | None = None


class RowChart(NamedTuple):
    """A row for each name: shares as dots on their intervals or as bars, or gaps around zero."""

    title: str
    aside: str
    form: Literal["dots", "bars", "gaps"]
    rows: Sequence[ChartRow]


class Series(NamedTuple):
    name: str
    estimates: Sequence[PlottedValue]
    colour: int | None = None


class TimeChart(NamedTuple):
    """Values at even steps: shares as curves or as dots on their intervals, or stacked counts."""

    title: str
    aside: str
    form: Literal["curves", "dots", "stacks"]
    series: Sequence[Series]
    # The axis, by step.
    labels: dict[int, str]
    # A step, and what begins there. Curves get a line at it; the others are shaded from it on.
    marker: tuple[int, str] | None = None


class Entry(NamedTuple):
    """One of several like things, such as an undo: a title, and its blocks set off below it."""

    title: Text
    blocks: Sequence[Block]
    aside: str = ""


class Section(NamedTuple):
    """Blocks that belong together. To save rows, a terminal shows the title only in full."""

    blocks: Sequence[Block]
    title: str = ""


class Details(NamedTuple):
    """Folded away unless the document is shown in full.

    A terminal then never reads `blocks`, so a generator saves the work of making them.
    """

    summary: str
    blocks: Iterable[Block]


# Only HTML draws charts, so a figure that every reader needs belongs in a table too.
Chart = RowChart | TimeChart
Block = Paragraph | Items | Facts | Listing | Table | Chart | Entry | Section | Details


class Document(NamedTuple):
    """A terminal shows neither the title nor the warnings, which go to standard error."""

    blocks: Sequence[Block]
    title: str = ""
    warnings: Sequence[str] = ()


def spans(text: Text) -> list[Span]:
    return text if isinstance(text, list) else [text]


def unabridged(text: Text) -> list[Span]:
    """For formats with room: the longest wordings, and flags spelt out after all else."""
    parts = [
        part
        for span in spans(text)
        for part in (spans(span.choices[0]) if isinstance(span, Wordings) else [span])
    ]
    return sorted(parts, key=lambda part: isinstance(part, Flag))


def words(text: Text) -> str:
    """The text alone, with no markup."""
    return "".join(span if isinstance(span, str) else span.text for span in spans(text))


def is_number(label: str) -> bool:
    return not label.strip("+-,.0123456789")


def with_code(sentence: str) -> list[Span]:
    """For sentences that put commands in backticks."""
    pieces = enumerate(_IN_BACKTICKS.split(sentence))
    return [Code(piece) if place % 2 else piece for place, piece in pieces if piece]
