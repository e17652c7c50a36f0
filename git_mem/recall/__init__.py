"""Reminding an agent of the few memories that bear on what it is doing.

An `occasion` says what has just happened. `choose` gathers candidates, `scoring` ranks them, and
`render` writes those that fit. `conversation` remembers what the agent has been told.
"""
