"""Generated blocks in folder context files."""
