"""Recognising a fix, and tracing it to the commit that brought the fault."""
