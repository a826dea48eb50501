"""The report's sections. `sections.py` lists them."""
