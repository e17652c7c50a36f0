"""Finding memories by keyword and by meaning.

Start at `engine`. It reads the text with `query`, scores memories by keyword in the store and by
meaning in `semantic`, and orders them with `fusion`. Scores are kept by each memory's `Ref.key`.
"""
