"""Read the core dumps of CUDA GPUs.

    with cudbg_core.open("app.core") as core:
        print(core.report["summary"])
"""
from ._command import Triage, triage
from ._core import Array, Core, Frame, Space, State, Thread, Threads, Value, open
from ._errors import (ClosedError, DamagedError, DamageWarning, Error, FileError, InvalidError, NoMemoryError,
                      NotACoreError, NotFoundError)

__all__ = ["Array", "ClosedError", "Core", "DamageWarning", "DamagedError", "Error", "FileError", "Frame",
           "InvalidError", "NoMemoryError", "NotACoreError", "NotFoundError", "Space", "State", "Thread", "Threads",
           "Triage", "Value", "open", "triage"]
