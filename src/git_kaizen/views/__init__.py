"""Each result as a document and as JSON, and a renderer of documents for each format."""
