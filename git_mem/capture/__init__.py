"""Turning what agents do into memories."""
