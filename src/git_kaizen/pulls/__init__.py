"""Pull requests: which commits are their own, and whether their work reached the branch."""
