"""Tokens and money, as agents' own tools report them."""
