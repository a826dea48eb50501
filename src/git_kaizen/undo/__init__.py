"""Who undid what, and which lines survive."""
