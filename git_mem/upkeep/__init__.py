"""Tending the store: archiving, collecting what has had its day, and reuniting project names."""
