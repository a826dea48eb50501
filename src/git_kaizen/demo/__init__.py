"""A synthetic repository on which every command has something to show."""
