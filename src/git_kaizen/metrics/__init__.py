"""The closed catalogue of metrics, their statistics and the health of their sources."""
