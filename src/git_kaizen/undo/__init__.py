"""Finding the commits that undo earlier ones."""
