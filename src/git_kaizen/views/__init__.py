"""Terminal, Markdown, HTML and JSON views of the same values."""
