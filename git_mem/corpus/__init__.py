"""Named sets of memories that a model answers questions about.

`api.corpora` keeps each corpus in a file through `storage`, and asks the model through
`answering`.
"""
