"""Recommendations that cite their evidence."""
