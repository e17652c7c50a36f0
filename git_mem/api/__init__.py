"""The front door: the operations that the command line, hooks, MCP, HTTP and Python all call.

A front end parses its own syntax and presents the result. Everything between is here: checking
the values, using the store, and starting the work that follows a change.
"""
