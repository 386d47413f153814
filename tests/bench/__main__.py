"""Run it with `make bench`, or `make bench BENCH=PART`; the cores stay in the build folder."""
import importlib
import shutil
import sys
import time

from support.command import BUILD

for tool in ("nvcc", "cuda-gdb", "lz4", "/usr/bin/time"):
    if not shutil.which(tool):
        sys.exit(f"The benchmark needs {tool}; see docs/testing.md.")
(BUILD / "bench").mkdir(exist_ok=True)
start = time.perf_counter()
for part in sys.argv[1:] or ["reading", "watching", "files", "triage", "scale", "page", "recorder", "collector"]:
    importlib.import_module(f"bench.{part}").main()
print(f"\nThe benchmark took {time.perf_counter() - start:.0f} s.")
