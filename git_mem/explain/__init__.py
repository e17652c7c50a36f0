"""Memories turned into answers for people: why code is as it is, and what happened."""
