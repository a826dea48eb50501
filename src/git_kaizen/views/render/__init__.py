"""One renderer for each format. Each keeps text from commits and records harmless in its own."""
