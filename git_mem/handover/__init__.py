"""Hand-overs: what a conversation left unfinished, for the next one on its branch.

Capture records each conversation's progress. Here that is compared with the queue and with git as
they are now, and put into words.
"""
