"""Memory for coding agents that follows git."""

__version__ = "0.1.0"
