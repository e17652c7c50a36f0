"""Sharing a project's memories through refs on its git remote. See docs/sharing.md."""
