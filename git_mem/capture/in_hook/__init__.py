"""What runs inside an agent's hook, on every event: sanitising it, and putting it in the spool.

The agent waits for this code, so it opens no store and imports no library, not even dataclasses.
Start at `recorder`.
"""
