"""Trials on the repository's own past, in which every arm gets the same tasks."""
