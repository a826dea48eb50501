"""Reading back what the HTML and Markdown renderers wrote."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    """The tags, the attributes, the text and the tables of some HTML.

    A table is the text that leads up to it, and its rows.
    """

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.tables, self.text, self._cell = set(), [], [], "", None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs
        if tag == "table":
            self.tables.append((self.text, []))
        elif tag == "tr":
            self.tables[-1][1].append([])
        elif tag in ("td", "th"):
            self._cell = len(self.text)

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.tables[-1][1][-1].append(self.text[self._cell :].strip())

    def handle_data(self, data):
        self.text += data.replace("\u200b", "")
