"""Exchanging records with remotes."""
