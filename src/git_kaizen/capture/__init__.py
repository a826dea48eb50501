"""Hooks and their installer."""
