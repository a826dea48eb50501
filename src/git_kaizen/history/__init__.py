"""The commit graph, each commit's patch, and the kinds of file."""
