"""The operations that only hooks call. Each is on a time budget, so mind what it imports."""
