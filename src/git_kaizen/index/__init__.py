"""The index: the facts about a branch's history, in SQLite. Deleting it changes no result."""
