"""The only code that talks to language models."""
