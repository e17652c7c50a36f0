"""The description of a branch's pull request, drafted from its commits, memories and progress.

`branch` finds the work, `discretion` decides what may be published of it, `checks` and `story`
choose what to tell, `drafting` puts those together, and `wording` writes the Markdown.
"""
