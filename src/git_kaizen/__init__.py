"""Find out which coding agent, model or prompt does work that lasts."""
