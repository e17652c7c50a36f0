"""The man pages and the Markdown reference, made from the commands and settings."""
