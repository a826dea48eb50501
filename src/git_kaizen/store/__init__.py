"""Records in and out of notes."""
