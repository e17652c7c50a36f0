"""What only the user can settle.

`waiting` gathers the `items`. `contradictions` finds the pairs among them.
"""
