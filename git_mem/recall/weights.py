"""Every weight that recall ranks by. A test shows, for each, a choice that it decides.

Those of a score were fitted to fixes whose authors cite an older commit, and then rounded.
"""

# How much a word counts in each part of a memory, where it counts 1 in the title.
PASSAGE = 0.75  # the few sentences of a captured turn that have the most of the words
BODY = 0.5
PATHS = 0.45
EARLIER_PROMPT = 0.6  # and in a prompt before the latest

# The terms of a memory's score.
TASK_MATCH = 1.1
SHARE_OF_BEST_MATCH = 5.3
EDIT_MATCH = 1.4
AGE = -0.3
ABOUT_THE_FILE = 1.3
LATER_ABOUT_THE_FILE = -0.26
BEHIND_THE_NEAREST_LINE = 2.2
BEHIND_CLOSE_LINES = 0.65
LENGTH = -0.2  # a long text has many words by chance
DELIBERATE = 1.5
STALE = -1.3

# The worth of a passage, in a text that is too long to be told whole.
OPENING = 0.4
LATER_IN_A_PASSAGE = 0.7  # a passage is best begun at the match, since the remedy follows it
SAID_ALREADY = 0.4  # how much of its weight a word keeps for the next passage
GIVES_A_REASON = 1.3
