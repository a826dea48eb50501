"""Who made a commit."""
