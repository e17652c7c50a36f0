"""`git mem learn`: a model draws lessons from conversations. See docs/lessons.md.

Start at `learn`. `batches` cuts the unread turns into requests, `prompt` words one, `replies`
checks the answer against what was really said, and `revising` carries it out. `unasked` is the
worker's.
"""
