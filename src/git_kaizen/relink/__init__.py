"""Keeping credit with work whose commits were rewritten."""
