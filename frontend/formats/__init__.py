"""How days and numbers are written in each language, beyond Django's own formats."""
