from __future__ import annotations


class Error(Exception):
    """The base of this package's errors. A message may quote untrusted text from a core."""


class NoMemoryError(Error, MemoryError):
    """An allocation failed. Close the core, and open it again."""


class FileError(Error, OSError):
    """The system refused to read a file."""


class NotACoreError(Error):
    """The file is something else."""


class DamagedError(Error):
    """The part of the core that was asked for is cut, or contradicts itself."""


class InvalidError(Error, ValueError):
    """An argument was refused, such as an expression that does not parse."""


class NotFoundError(Error, LookupError):
    """There is no such thread or name, or the memory was not dumped."""


class ClosedError(Error, ValueError):
    """The core has been closed."""


class DamageWarning(UserWarning):
    """Some of the input could not be read, so answers are partial."""


# By the names that JSON has for them, in the order of enum cudbgcore_code.
ERRORS: dict[str, type[Error]] = {
    "no_memory": NoMemoryError, "io": FileError, "not_a_core": NotACoreError, "damaged": DamagedError,
    "invalid": InvalidError, "not_found": NotFoundError}
