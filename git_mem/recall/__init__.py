"""Reminding an agent of the few memories that bear on what it is doing.

An `occasion` says what has just happened. `choose` gathers candidates, `scoring` ranks them, and
`strength` says how much of each is worth telling. `telling` words a row: a note or a commit through
`excerpts`, and a captured turn as the `dialogue` of its episode, with any amendment. `render`
writes the rows that fit, and `conversation` remembers what the agent has been told. For people,
`accounts` keeps the exact words, and `entries` reads them.
"""
