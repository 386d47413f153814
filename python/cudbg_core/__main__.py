"""`python -m cudbg_core` becomes the command."""
import os
import signal
import sys
from pathlib import Path

from . import _install

# Python has ignored these signals and may have set LC_CTYPE. Neither is to reach the program of `run`.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
try:
    original = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    os.execve(_install.command(), ["cudbg-core", *sys.argv[1:]], {name: value for name, _, value in original if name})
except OSError as error:
    sys.exit(f"cudbg-core: {error}")
