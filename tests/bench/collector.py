"""The full H100 through libcudacore and the collector."""
import re
import statistics
import tempfile
from pathlib import Path

from support import engine

from .cores import saved


def main():
    print(f"{'memory':12}{'calls':>11}{'in all':>10}{'our share':>16}{'core':>9}")
    for memory in ("none", "referenced", "all"):
        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=saved("full").parent) as folder:
                result = engine.attend(Path(folder), saved("full"), "--memory", memory)
                found = re.search(r"after (\d+) calls, (\S+) s in them, (\S+) s", result.log)
                runs.append([*map(float, found.groups()), result.cores[0].stat().st_size])
        calls, inside, total, size = map(statistics.median, zip(*runs))
        print(f"{memory:12}{calls:11,.0f}{total:8.2f} s{total - inside:8.2f} s ({1 - inside / total:3.0%})"
              f"{size / 1e6:6.0f} MB", flush=True)
