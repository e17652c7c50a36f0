"""Finding what is broken, naming the remedy, and applying those that are safe.

Start at `run_checks`, which lists the checks. Each takes an `Environment` and yields `Finding`s.
"""
