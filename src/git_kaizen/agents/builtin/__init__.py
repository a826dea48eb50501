"""Each module here is one agent, named as the file is, and defines `AGENT`.

Hooks import them without site-packages, so they use the standard library alone.
"""
