"""Installing, checking and removing the hooks."""
