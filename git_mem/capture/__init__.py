"""Turning what agents do into memories.

`in_hook` queues each event. Everything else here runs later, usually in the worker: `process_queue`
takes whole turns from the queue, `observer` writes their memories, and `save_turn` stores them.
"""
