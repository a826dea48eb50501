"""What the hooks and `run` record."""

# Raise it when the shims in `hooks/` change: a hook that older shims call then replaces them.
SHIM_VERSION = "4"
