"""Read other tools' ledgers: files with one row for each event, as JSON or CSV."""
