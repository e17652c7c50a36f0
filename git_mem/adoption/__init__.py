"""Following branches, telling when their work lands, and adopting their memories.

A line is one life of a branch, and a checkpoint is a tip that it has had. Start at `reconcile`,
then `update`, which calls the rest in order. The decisions, in `landing` and `plan`, are pure.
"""
