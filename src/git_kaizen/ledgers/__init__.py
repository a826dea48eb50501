"""Reading other tools' files of rows."""
