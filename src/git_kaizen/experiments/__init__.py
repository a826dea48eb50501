"""Pre-registered trials."""
