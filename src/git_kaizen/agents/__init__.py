"""The coding agents that we know, and the marks that each one leaves."""
