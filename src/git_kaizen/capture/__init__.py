"""What the hooks and `run` record."""
