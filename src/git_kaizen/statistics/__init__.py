"""Intervals and fair comparisons over plain rows. Nothing here knows git or a metric."""
