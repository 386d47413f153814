"""The full H100 through libcudacore and the collector."""
import re
import statistics
import tempfile
from pathlib import Path

from support import engine

from .cores import saved
from .measuring import row, table


def main():
    table("The collector", "`--memory`", "API calls", "In all", "Our share", "Core")
    for memory in ("none", "referenced", "all"):
        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=saved("full").parent) as folder:
                result = engine.attend(Path(folder), saved("full"), "--memory", memory)
                found = re.search(r"after (\d+) calls, (\S+) s in them, (\S+) s", result.log)
                runs.append([*map(float, found.groups()), result.cores[0].stat().st_size])
        calls, inside, total, size = map(statistics.median, zip(*runs))
        row(memory, f"{calls:,.0f}", f"{total:.1f} s", f"{total - inside:.1f} s", f"{size / 1e6:.0f} MB")
