"""Run it with `make bench`, or `make bench BENCH=PART`; the cores stay in the build folder."""
import importlib
import os
import shutil
import sys
import time

from support.command import BUILD

PARTS = ["reading", "watching", "files", "triage", "scale", "page", "causes", "recorder", "collector"]
VARIABLES = {"causes": "CUDBG_CORE_CORPUS", "collector": "CUDA_GDB_SOURCE"}

parts = sys.argv[1:] or PARTS
for part in parts:
    if part in VARIABLES and not os.environ.get(VARIABLES[part]):
        sys.exit(f"The benchmark's part '{part}' needs {VARIABLES[part]}; see docs/testing.md.")
for tool in ("nvcc", "cuda-gdb", "lz4", "/usr/bin/time"):
    if not shutil.which(tool):
        sys.exit(f"The benchmark needs {tool}; see docs/testing.md.")
(BUILD / "bench").mkdir(exist_ok=True)
start = time.perf_counter()
for part in parts:
    importlib.import_module(f"bench.{part}").main()
print(f"\nThe benchmark took {time.perf_counter() - start:.0f} s.")
