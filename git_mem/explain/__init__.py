"""Memories turned into answers for people: why code is as it is, and what happened.

Start at `why` for the first, which follows each commit back through `origins`. Start at `report`
for the second, which `report_text` turns into Markdown.
"""
