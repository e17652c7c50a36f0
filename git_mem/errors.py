"""Failures that users can act on. Any other exception is a bug, and goes to the log."""


class MemError(Exception):
    """An expected failure, whose message names the cause and the remedy."""


class InputError(MemError):
    """A value, file or setting that cannot be accepted."""


class FieldError(InputError):
    """One named value cannot be accepted. A front end may know the field by another name."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class ConflictError(MemError):
    """Someone else has changed what the user was changing."""


class NotFoundError(MemError):
    """A memory, branch or project that does not exist."""


class NotSetUpError(MemError):
    """The folder is not in a repository where `git mem init` has run."""


class GitError(MemError):
    """Git failed, hung or is missing."""


class WriteRefusedError(MemError):
    """The system did not let a program that we started write a file."""


class ModelError(MemError):
    """The embedding model, or a library that it needs, cannot be downloaded or loaded."""


class StoreError(MemError):
    """The store cannot be read or written."""


class StoreBusyError(StoreError):
    """Another process has held a lock for too long."""


class StoreDamagedError(StoreError):
    """The store's file is damaged. Nothing is written to it until it has been salvaged."""


class StoreVanishedError(StoreError):
    """The store's file was there, and is gone or empty."""
