"""ADR-004: execution records, their files and their summaries."""
