"""Following branches, telling when their work lands, and adopting their memories.

Start at `reconcile`. The decisions are in `landing` and `plan`, which are pure.
"""
