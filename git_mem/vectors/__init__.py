"""The only code that touches FAISS and embedding models.

Start at `indexing`, which embeds memories and keeps their vectors, and at `nearest`, which searches
them. An index labels each vector with its memory's `Ref.key`.
"""
