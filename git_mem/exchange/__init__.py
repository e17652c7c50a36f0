"""Memories in and out of the store, as records."""
