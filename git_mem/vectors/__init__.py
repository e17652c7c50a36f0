"""The only code that touches FAISS and embedding models."""
