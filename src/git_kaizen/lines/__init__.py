"""Who wrote each line, and who removed it."""
