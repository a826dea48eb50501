"""The only code that starts git or imports pygit2 or dulwich."""
